package dev.freshet.e2e.helm;

import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Ports;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A real kube-apiserver and etcd on loopback, which validate and store manifests and run no pod, and Helm on them. */
final class ControlPlane implements AutoCloseable {
    private static final String TOKEN = "loopback-only";

    private final Path helm = Tools.require("helm");
    private final Commands commands;
    private final Map<String, String> environment;
    private final ChildProcess etcd;
    private final ChildProcess apiServer;

    ControlPlane(Path directory, Certificate certificate) throws IOException {
        String etcdProgram = Tools.require("etcd").toString();
        String apiServerProgram = Tools.require("kube-apiserver").toString();
        String etcdUrl = "http://127.0.0.1:" + Ports.allocatePort();
        String peerUrl = "http://127.0.0.1:" + Ports.allocatePort();
        int port = Ports.allocatePort();
        commands = new Commands(directory);
        etcd = commands.start(
                List.of(
                        etcdProgram,
                        "--data-dir=" + directory.resolve("etcd"),
                        "--listen-client-urls=" + etcdUrl,
                        "--advertise-client-urls=" + etcdUrl,
                        "--listen-peer-urls=" + peerUrl,
                        "--initial-advertise-peer-urls=" + peerUrl,
                        "--initial-cluster=default=" + peerUrl),
                Map.of());
        apiServer = commands.start(
                List.of(
                        apiServerProgram,
                        "--etcd-servers=" + etcdUrl,
                        "--bind-address=127.0.0.1",
                        "--advertise-address=127.0.0.1",
                        "--endpoint-reconciler-type=none",
                        "--secure-port=" + port,
                        "--tls-cert-file=" + certificate.certificatePem(),
                        "--tls-private-key-file=" + certificate.keyPem(),
                        "--token-auth-file="
                                + Files.writeString(
                                        directory.resolve("tokens.csv"), TOKEN + ",test,test,system:masters\n"),
                        "--service-account-issuer=https://127.0.0.1:" + port,
                        "--service-account-key-file=" + certificate.certificatePem(),
                        "--service-account-signing-key-file=" + certificate.keyPem()),
                Map.of());
        environment = Map.of(
                "KUBECONFIG",
                directory.resolve("no-kubeconfig").toString(),
                "HELM_CACHE_HOME",
                directory.resolve("helm").toString(),
                "HELM_NAMESPACE",
                "default",
                "HELM_KUBEAPISERVER",
                "https://127.0.0.1:" + port,
                "HELM_KUBECAFILE",
                certificate.certificatePem().toString(),
                "HELM_KUBETOKEN",
                TOKEN);
        apiServer.waitUntil("the API server took a release", () -> {
            try (ChildProcess probe = commands.start(List.of(helm.toString(), "list"), environment)) {
                return probe.awaitExit() == 0;
            }
        });
    }

    String runHelm(int status, String... arguments) {
        return commands.run(
                status,
                Stream.concat(Stream.of(helm.toString()), Stream.of(arguments)).toList(),
                environment);
    }

    /** Installs or upgrades the chart, and returns what the release now holds, with its hooks. */
    Manifests deploy(String release, String values) throws IOException {
        runHelm(0, "upgrade", "--install", release, getChartDirectory(), "--values", writeValuesFile(values));
        return Manifests.parse(runHelm(0, "get", "manifest", release) + "\n" + runHelm(0, "get", "hooks", release));
    }

    /** Submits manifests that Helm itself would create only for a test to the API server. */
    void validateManifests(String release, String manifests) throws IOException {
        Path chart = Files.createDirectories(
                        commands.directory().resolve(release).resolve("templates"))
                .getParent();
        Files.writeString(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: " + release + ", version: 1.0.0}");
        Files.writeString(chart.resolve("templates/all.yaml"), manifests.replace("helm.sh/hook", "was-hook"));
        runHelm(0, "install", release, chart.toString());
    }

    String writeValuesFile(String values) throws IOException {
        return Files.writeString(Files.createTempFile(commands.directory(), "values", ".yaml"), values)
                .toString();
    }

    static String getChartDirectory() {
        return Project.getRoot().resolve("helm").toString();
    }

    @Override
    public void close() {
        apiServer.close();
        etcd.close();
    }
}
