package dev.freshet.e2e.helm;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.yaml.snakeyaml.Yaml;

/** Kubernetes objects. */
record Manifests(List<JsonNode> objects) {
    static Manifests parse(String yaml) {
        return new Manifests(StreamSupport.stream(new Yaml().loadAll(yaml).spliterator(), false)
                .filter(Objects::nonNull)
                .map(new ObjectMapper()::<JsonNode>valueToTree)
                .toList());
    }

    Manifests plus(Manifests more) {
        return new Manifests(
                Stream.concat(objects.stream(), more.objects.stream()).toList());
    }

    List<JsonNode> getAll(String kind) {
        return objects.stream()
                .filter(object -> object.path("kind").asText().equals(kind))
                .toList();
    }

    JsonNode get(String kind, String name) {
        return getAll(kind).stream()
                .filter(object -> object.at("/metadata/name").asText().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("There is no " + kind + " " + name));
    }

    byte[] getSecret(String name, String key) {
        return Base64.getDecoder()
                .decode(get("Secret", name).required("data").required(key).asText());
    }
}
