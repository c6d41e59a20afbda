package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.ApiResponse;
import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server without credentials, and the startup errors of {@code ./freshet serve}. */
class ServeIT {
    private static Server server;

    @TempDir
    static Path serverTempDirectory;

    @TempDir
    Path directory;

    @BeforeAll
    static void start() {
        server = new Server()
                .withJvmOptions("-Djava.io.tmpdir=" + serverTempDirectory, "-Dfreshet.http.body-limit=64K")
                .withJvmOptions("-Xlog:class+load:file=" + serverTempDirectory.resolve("classes.log"))
                .start();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @ParameterizedTest
    @CsvSource({
        "localhost:8080, , 200",
        "[::1]:8080, , 200",
        "127.0.0.1:8080, http://127.0.0.1:8080, 200",
        "warehouse.invalid, , 403",
        "localhost.warehouse.invalid, , 403",
        "127.0.0.1.warehouse.invalid, , 403",
        "warehouse.invalid, http://warehouse.invalid, 403",
        "localhost:8080, http://other.invalid, 403",
        "localhost:8080, http://localhost:3000, 403",
        "localhost:8080, null, 403"
    })
    void acceptsOnlyLoopbackHostAndSameOrigin(String host, String origin, int status) throws IOException {
        String request = "GET /v1/tables HTTP/1.1\r\nHost: " + host + "\r\n"
                + (origin == null ? "" : "Origin: " + origin + "\r\n") + "\r\n";

        assertThat(sendRawRequest(request)).startsWith("HTTP/1.1 " + status);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            GET    | /v1/nowhere     | ``                            | not_found          | nothing at this address
            PATCH  | /v1/definitions | {}                            | method_not_allowed | method
            PUT    | /v1/definitions | {"tables":                    | bad_request        | not valid JSON
            PUT    | /v1/definitions | {"tabels": {}}                | bad_request        | Did you mean 'tables'?
            PUT    | /v1/definitions | {"tables": {"a": []}}         | bad_request        | 'tables.a' must be text
            PUT    | /v1/definitions | []                            | bad_request        | must be a JSON object
            """)
    void returnsProblemForInvalidRequest(String method, String path, String body, String code, String detail) {
        ApiResponse reply = server.api().call(method, path, body);

        assertThat(reply.header("Content-Type")).startsWith("application/problem+json");
        assertThat(reply.json().get("status").asInt()).isEqualTo(reply.status()).isBetween(400, 499);
        assertThat(reply.json().get("code").asText()).isEqualTo(code);
        assertThat(reply.json().get("detail").asText()).contains(detail).doesNotContain("java", "dev.freshet");
    }

    @Test
    void rejectsOversizedBodyWithOrWithoutContentLength() throws IOException {
        String body = "{\"sql\": \"" + "x".repeat(70_000) + "\"}";
        String chunked = "POST /v1/query HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
                + "Transfer-Encoding: chunked\r\n\r\n" + Integer.toHexString(body.length()) + "\r\n" + body
                + "\r\n0\r\n\r\n";

        assertThat(server.api().post("/v1/query", body).json().get("code").asText())
                .isEqualTo("too_large");
        assertThat(sendRawRequest(chunked)).startsWith("HTTP/1.1 413");
    }

    @Test
    void rejectsMalformedPath() throws IOException {
        assertThat(sendRawRequest("GET /v1/tables/%zz HTTP/1.1\r\nHost: localhost\r\n\r\n"))
                .startsWith("HTTP/1.1 400");
    }

    @Test
    void doesNotCopyEngineLibraryToTempDirectory() {
        server.queryRow("SELECT 1");

        assertThat(serverTempDirectory).isDirectoryNotContaining("glob:**duckdb*");
    }

    @Test
    void loadsNoLineageClassesWhenDisabled() throws IOException {
        assertThat(Files.readAllLines(serverTempDirectory.resolve("classes.log")))
                .anyMatch(line -> line.contains("LineageWiring"))
                .noneMatch(line -> line.contains("io.openlineage"));
    }

    @Test
    void rejectsSecondServerOnSameDataDirectory() {
        assertThat(runFailingStart(Map.of(), server.getLandingDirectory().toString(), "--port=0"))
                .contains("Another Freshet process is using");
    }

    @Test
    void reportsBusyPortWithItsOption() throws IOException {
        try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(runFailingStart(Map.of(), directory.toString(), "--port=" + busy.getLocalPort()))
                    .contains("127.0.0.1:" + busy.getLocalPort(), "--port");
            assertThat(runFailingStart(Map.of(), List.of("demo", "--port=" + busy.getLocalPort())))
                    .contains("--port");
        }
    }

    @Test
    void reportsUnusableDirectories() throws IOException {
        Path underAFile = Files.createFile(directory.resolve("file")).resolve("data");

        assertThat(runFailingStart(Map.of(), directory.toString(), "--data=" + underAFile))
                .contains(underAFile + " cannot be written");
        assertThat(runFailingStart(Map.of(), directory.toString(), "--port=0", "--store=" + underAFile))
                .contains(underAFile.toString())
                .containsPattern("Not a directory|is in the way");
        assertThat(runFailingStart(Map.of(), directory.resolve("absent").toString()))
                .contains("There is no directory");
    }

    @Test
    void reportsUnsupportedJavaVersion() throws IOException {
        Path java = Files.createDirectories(directory.resolve("bin")).resolve("java");
        Files.writeString(java, "#!/bin/sh\necho 'openjdk full version \"11.0.2+9\"' >&2\n");
        assertThat(java.toFile().setExecutable(true)).isTrue();

        assertThat(runFailingStart(Map.of("JAVA_HOME", directory.toString()), directory.toString()))
                .contains("Java 17 or later", "11.0.2");
    }

    @Test
    void listeningBeyondLoopbackNeedsCredentials() {
        assertThat(runFailingStart(Map.of(), directory.toString(), "--port=0", "--host=0.0.0.0"))
                .contains("FRESHET_TOKENS_ADMIN");
    }

    private String runFailingStart(Map<String, String> environment, String... arguments) {
        return runFailingStart(
                environment,
                Stream.concat(Stream.of("serve", "--kafka-port=0"), Stream.of(arguments))
                        .toList());
    }

    /** Returns the single line that a failed startup prints. */
    private String runFailingStart(Map<String, String> environment, List<String> command) {
        try (ChildProcess process = new ChildProcess(
                Project.createLauncherCommand(command), environment, directory.resolve(UUID.randomUUID() + ".log"))) {
            assertThat(process.awaitExit()).as(process.readLog()).isEqualTo(1);
            assertThat(process.readLog()).startsWith("freshet: ").hasLineCount(1);
            return process.readLog();
        }
    }

    /** Java's HTTP client sends only well-formed requests, and does not allow setting the Host header. */
    private static String sendRawRequest(String request) throws IOException {
        try (Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), server.api().url().getPort())) {
            socket.getOutputStream().write(request.getBytes(StandardCharsets.UTF_8));
            return new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8))
                    .readLine();
        }
    }
}
