package dev.freshet.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * The state of every local deployment: a temporary directory, a landing directory, an HTTP client and an environment.
 */
public abstract class LocalDeployment<S> implements Deployment {
    final TemporaryDirectory temporaryDirectory;
    final int port = Ports.allocatePort();
    final Map<String, String> environment = new HashMap<>();

    private final Path landingDirectory;
    private ApiClient api = ApiClient.onLoopback(port);

    LocalDeployment(String name, String landing) {
        temporaryDirectory = TemporaryDirectory.create(name);
        Path root = temporaryDirectory.path().resolve(landing);
        landingDirectory = Unchecked.call(() -> Files.createDirectories(root));
    }

    /** Adds to the environment of every process started from now on. {@code JAVA_OPTS} sets JVM options. */
    public S withEnvironment(Map<String, String> variables) {
        environment.putAll(variables);
        return self();
    }

    /** Sends a bearer token with every request of {@link #api}. */
    public S withToken(String token) {
        api = api.withToken(token);
        return self();
    }

    @Override
    public ApiClient api() {
        return api;
    }

    @Override
    public Path getLandingDirectory() {
        return landingDirectory;
    }

    abstract S self();
}
