package dev.freshet.testkit;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A real MinIO server on loopback, with no buckets yet. */
public final class Minio implements AutoCloseable {
    public static final String REGION = "us-east-1";
    public static final String ACCESS_KEY = "freshet-test";
    public static final String SECRET_KEY = "freshet-test-secret";

    private final TemporaryDirectory directory;
    private final ApiClient api;
    private final ChildProcess process;

    private Minio(Path program) {
        int port = Ports.allocatePort();
        directory = TemporaryDirectory.create("minio");
        api = ApiClient.onLoopback(port);
        process = new ChildProcess(
                List.of(
                        program.toString(),
                        "server",
                        directory.path().resolve("data").toString(),
                        "--address=127.0.0.1:" + port,
                        "--certs-dir=" + directory.path().resolve("certs")),
                Map.of(
                        "MINIO_ROOT_USER",
                        ACCESS_KEY,
                        "MINIO_ROOT_PASSWORD",
                        SECRET_KEY,
                        "MINIO_BROWSER",
                        "off",
                        "MINIO_UPDATE",
                        "off"),
                directory.path().resolve("minio.log"));
    }

    /** Starts one, or skips the test as {@link Tools#require} does. */
    public static Minio start() {
        Minio minio = new Minio(Tools.require("minio"));
        minio.awaitReady();
        return minio;
    }

    public String endpoint() {
        return api.url().toString();
    }

    /** The environment variables with which Freshet connects to it. */
    public Map<String, String> environment() {
        return Map.of(
                "FRESHET_S3_ENDPOINT",
                endpoint(),
                "AWS_ACCESS_KEY_ID",
                ACCESS_KEY,
                "AWS_SECRET_ACCESS_KEY",
                SECRET_KEY);
    }

    public ChildProcess process() {
        return process;
    }

    /** Kills it if it runs, and starts it on the same port and data. */
    public void restart() {
        process.restart();
        awaitReady();
    }

    @Override
    public void close() {
        process.close();
        directory.close();
    }

    private void awaitReady() {
        process.waitUntil("MinIO was ready", () -> api.respondsOk("/minio/health/cluster"));
    }
}
