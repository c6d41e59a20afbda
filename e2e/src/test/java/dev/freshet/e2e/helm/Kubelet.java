package dev.freshet.e2e.helm;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Ports;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Tools;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs pods as local processes, with the arguments, variables and files of their manifests. Only addresses change: each
 * volume becomes a directory, each Service a loopback port, and each image the locally built program.
 */
final class Kubelet implements AutoCloseable {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\((\\w+)\\)");

    private final Manifests manifests;
    private final Commands commands;
    private final Map<String, Integer> ports = new HashMap<>();
    private final List<ChildProcess> started = new ArrayList<>();

    Kubelet(Manifests manifests, Path directory) throws IOException {
        this.manifests = manifests;
        this.commands = new Commands(Files.createDirectories(directory));
        manifests
                .getAll("Service")
                .forEach(service -> ports.put(service.at("/metadata/name").asText(), Ports.allocatePort()));
    }

    ApiClient api(String service) {
        return ApiClient.onLoopback(ports.get(service));
    }

    /** Runs the init containers of a workload's pod, and starts its container. */
    ChildProcess start(JsonNode workload) throws IOException {
        String name = workload.at("/metadata/name").asText();
        JsonNode pod = workload.at("/spec/template").isMissingNode()
                ? workload.get("spec")
                : workload.at("/spec/template/spec");
        for (JsonNode container : pod.path("initContainers")) {
            ChildProcess init = start(name, pod, container);
            assertThat(init.awaitExit()).as(init::readLog).isZero();
        }
        return start(name, pod, pod.at("/containers/0"));
    }

    /** Starts workloads side by side, and waits until each passes its own HTTP probes. */
    void startAll(List<JsonNode> workloads) throws IOException {
        Map<JsonNode, ChildProcess> processes = new LinkedHashMap<>();
        for (JsonNode workload : workloads) {
            processes.put(workload, start(workload));
        }
        processes.forEach((workload, process) -> workload.findValues("httpGet")
                .forEach(probe -> process.waitUntil(
                        "it passed " + probe,
                        () -> api(workload.at("/metadata/name").asText())
                                .respondsOk(probe.get("path").asText()))));
    }

    @Override
    public void close() {
        started.forEach(ChildProcess::close);
    }

    private ChildProcess start(String name, JsonNode pod, JsonNode container) throws IOException {
        Map<String, String> addresses = mapAddresses(name);
        for (JsonNode mount : container.path("volumeMounts")) {
            String top = "/" + Path.of(mount.get("mountPath").asText()).getName(0);
            addresses.put(top, commands.directory().resolve(name + top).toString());
        }
        for (JsonNode mount : container.path("volumeMounts")) {
            populateVolume(createVolumeDirectory(name, mount), pod, mount.get("name"), addresses);
        }
        Map<String, String> environment = new HashMap<>();
        for (JsonNode variable : container.path("env")) {
            JsonNode secret = variable.at("/valueFrom/secretKeyRef");
            if (secret.path("optional").asBoolean()
                    && !manifests
                            .get("Secret", secret.get("name").asText())
                            .get("data")
                            .has(secret.get("key").asText())) {
                continue;
            }
            environment.put(
                    variable.get("name").asText(),
                    secret.isMissingNode()
                            ? REFERENCE
                                    .matcher(replaceAddresses(
                                            variable.get("value").asText(), addresses))
                                    .replaceAll(found -> environment.get(found.group(1)))
                            : new String(
                                    manifests.getSecret(
                                            secret.get("name").asText(),
                                            secret.get("key").asText()),
                                    StandardCharsets.UTF_8));
        }
        environment.computeIfPresent("QUARKUS_HTTP_PORT", (variable, port) -> {
            assertThat(port).isEqualTo(container.at("/ports/0/containerPort").asText());
            return ports.get(name).toString();
        });
        List<String> command =
                new ArrayList<>(container.has("command") ? List.of() : Project.createLauncherCommand(List.of()));
        Stream.of("command", "args")
                .forEach(part ->
                        container.path(part).forEach(word -> command.add(replaceAddresses(word.asText(), addresses))));
        command.set(
                0,
                switch (command.get(0)) {
                    case "java" -> Commands.getJdkTool("java");
                    case "minio" -> Tools.require("minio").toString();
                    default -> command.get(0);
                });
        ChildProcess child = commands.start(command, environment);
        started.add(child);
        return child;
    }

    private Map<String, String> mapAddresses(String name) {
        Map<String, String> addresses = new HashMap<>();
        for (JsonNode service : manifests.getAll("Service")) {
            String host = service.at("/metadata/name").asText();
            String port = service.at("/spec/ports/0/port").asText();
            addresses.put(host + ":" + port, "127.0.0.1:" + ports.get(host));
            if (host.equals(name)) {
                addresses.put("0.0.0.0:" + port, "127.0.0.1:" + ports.get(host));
            }
        }
        addresses.put("0.0.0.0", "127.0.0.1");
        addresses.put(
                "127.0.0.1:9093", "127.0.0.1:" + ports.computeIfAbsent("controller", any -> Ports.allocatePort()));
        addresses.put("/opt/kafka/libs/*", SecuredServers.KAFKA_CLASS_PATH);
        return addresses;
    }

    private Path createVolumeDirectory(String pod, JsonNode mount) throws IOException {
        return Files.createDirectories(
                commands.directory().resolve(pod + mount.get("mountPath").asText()));
    }

    private void populateVolume(Path directory, JsonNode pod, JsonNode volumeName, Map<String, String> addresses)
            throws IOException {
        for (JsonNode volume : pod.path("volumes")) {
            if (volume.get("name").equals(volumeName) && volume.has("configMap")) {
                for (Map.Entry<String, JsonNode> file : manifests
                        .get("ConfigMap", volume.at("/configMap/name").asText())
                        .get("data")
                        .properties()) {
                    Files.writeString(
                            directory.resolve(file.getKey()),
                            replaceAddresses(file.getValue().asText(), addresses));
                }
            } else if (volume.get("name").equals(volumeName) && volume.has("secret")) {
                String secret = volume.at("/secret/secretName").asText();
                for (Map.Entry<String, JsonNode> file :
                        manifests.get("Secret", secret).get("data").properties()) {
                    Files.write(directory.resolve(file.getKey()), manifests.getSecret(secret, file.getKey()));
                }
            }
        }
    }

    /** Replaces addresses, the longest first; a path only where it begins a word or a value. */
    private static String replaceAddresses(String text, Map<String, String> addresses) {
        String any = addresses.keySet().stream()
                .sorted(Comparator.comparing(String::length).reversed())
                .map(address -> (address.startsWith("/") ? "(?<![^= ])" : "") + Pattern.quote(address))
                .collect(Collectors.joining("|"));
        return Pattern.compile(any)
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(addresses.get(found.group())));
    }
}
