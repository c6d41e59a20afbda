package dev.freshet.standalone.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.freshet.service.http.PublicJson;
import dev.freshet.store.format.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Pins every JSON type to a golden file. {@code format-1/} was written by the release of that format and never changes.
 * {@code current/} has the types that differ from it; {@code -Dgolden.update} rewrites that directory.
 */
class GoldenFilesTest {
    private static final Path GOLDEN = Path.of("src", "test", "resources", "golden");
    private static final ObjectMapper HTTP_MAPPER = new ObjectMapper()
            .registerModules(new Jdk8Module(), new JavaTimeModule())
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);

    /** By the path of its golden file within a format's directory. */
    private static final Map<String, Class<?>> TYPES = new TreeMap<>();

    @BeforeAll
    static void findTypes() throws IOException {
        new PublicJson().customize(HTTP_MAPPER);
        JsonTypes types = new JsonTypes();
        types.internal.forEach(type -> TYPES.put("internal/" + JsonTypes.getName(type) + ".json", type));
        types.external.forEach(type -> TYPES.put("http/" + JsonTypes.getName(type) + ".json", type));
    }

    static Set<String> listTypeFiles() {
        return TYPES.keySet();
    }

    static List<String> listFormatOneFiles() throws IOException {
        Path directory = GOLDEN.resolve("format-1");
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> directory.relativize(file).toString())
                    .sorted()
                    .toList();
        }
    }

    @Test
    void namesEveryFieldAndSubtypeExplicitly() {
        List<String> unnamed = new ArrayList<>();
        TYPES.forEach((file, type) -> {
            if (!type.isRecord()) {
                return;
            }
            Stream.of(type.getRecordComponents())
                    .filter(component -> !JsonTypes.hasExplicitName(component))
                    .forEach(component -> unnamed.add(file + " " + component.getName()));
            if (file.startsWith("internal/")
                    && encodeSample(file).has("@type")
                    && !type.isAnnotationPresent(JsonTypeName.class)) {
                unnamed.add(file + " @type");
            }
        });

        assertThat(unnamed).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("listTypeFiles")
    void writesItsGoldenFile(String file) throws IOException {
        JsonNode actual = encodeSample(file);
        Path current = GOLDEN.resolve("current").resolve(file);
        Path released = GOLDEN.resolve("format-1").resolve(file);
        if (Boolean.getBoolean("golden.update")) {
            Files.deleteIfExists(current);
            if (!Files.exists(released) || !actual.equals(HTTP_MAPPER.readTree(released.toFile()))) {
                Files.createDirectories(current.getParent());
                Files.writeString(current, actual + "\n");
            }
        }
        Path golden = Files.exists(current) ? current : released;

        assertThat(golden).as("The golden file; -Dgolden.update writes it").exists();
        assertThat(actual).isEqualTo(HTTP_MAPPER.readTree(golden.toFile()));
    }

    @ParameterizedTest
    @MethodSource("listFormatOneFiles")
    void keepsEverythingOfFormatOne(String file) throws IOException {
        byte[] content = Files.readAllBytes(GOLDEN.resolve("format-1").resolve(file));
        JsonNode expected = HTTP_MAPPER.readTree(content);
        Class<?> type = TYPES.get(file);
        assertThat(type)
                .as("The class of %s; rename the file with its class", file)
                .isNotNull();

        if (type.isEnum()) {
            assertThat(encodeSample(file)).containsAll(expected);
        } else if (file.startsWith("http/")) {
            assertThat(encodeSample(file).properties())
                    .map(Map.Entry::getKey)
                    .containsAll(
                            expected.propertyStream().map(Map.Entry::getKey).toList());
        } else {
            assertContainsTree(HTTP_MAPPER.readTree(Json.encode(Json.decode(content, type))), expected, file);
        }
    }

    private static void assertContainsTree(JsonNode actual, JsonNode expected, String path) {
        if (expected.isObject()) {
            expected.forEachEntry((name, value) -> assertContainsTree(actual.path(name), value, path + "/" + name));
        } else if (expected.isArray()) {
            assertThat(actual).as(path).hasSameSizeAs(expected);
            for (int i = 0; i < expected.size(); i++) {
                assertContainsTree(actual.get(i), expected.get(i), path + "/" + i);
            }
        } else {
            assertThat(actual).as(path).isEqualTo(expected);
        }
    }

    /** The sample of an enum is the list of its constants. */
    private static JsonNode encodeSample(String file) {
        Class<?> type = TYPES.get(file);
        Object sample = type.isEnum() ? type.getEnumConstants() : SampleValues.createRecord(type);
        try {
            return HTTP_MAPPER.readTree(
                    file.startsWith("http/") ? HTTP_MAPPER.writeValueAsBytes(sample) : Json.encode(sample));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
