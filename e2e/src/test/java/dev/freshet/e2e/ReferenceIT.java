package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.thoughtworks.qdox.JavaProjectBuilder;
import com.thoughtworks.qdox.model.JavaAnnotatedElement;
import com.thoughtworks.qdox.model.JavaClass;
import com.thoughtworks.qdox.model.JavaMethod;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.testkit.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Keeps the reference tables in docs/ equal to the code. A table that is out of date is rewritten, and the test fails
 * that once, so that the new page gets committed.
 */
class ReferenceIT {
    private static final String MARKER = "<!-- ReferenceIT writes the rest of this page from the code. -->\n";

    @Test
    void errorsPageListsEveryCode() throws IOException {
        assertPageIsCurrent(
                "errors.md",
                "| Code | Status | Category | Meaning |\n|---|---|---|---|\n"
                        + Stream.of(ErrorCode.values())
                                .map(error -> "| `%s` | %d | %s | %s |\n"
                                        .formatted(
                                                error.code(),
                                                error.httpStatus(),
                                                error.category()
                                                        .name()
                                                        .toLowerCase(Locale.ROOT)
                                                        .replace('_', ' '),
                                                error.description()))
                                .collect(Collectors.joining()));
    }

    @Test
    void configurationPageListsEverySetting() throws IOException {
        JavaProjectBuilder sources = new JavaProjectBuilder().setEncoding("UTF-8");
        for (Path module : Modules.listProductModules()) {
            try (Stream<Path> files = Files.walk(module.resolve("src/main"))) {
                for (Path file :
                        files.filter(each -> each.toString().endsWith(".java")).toList()) {
                    if (Files.readString(file).contains("@ConfigMapping")) {
                        sources.addSource(file.toFile());
                    }
                }
            }
        }
        assertPageIsCurrent(
                "configuration.md",
                sources.getClasses().stream()
                        .filter(type -> findAnnotationValue(type, "ConfigMapping", "prefix")
                                .isPresent())
                        .sorted(Comparator.comparing(JavaClass::getName))
                        .map(ReferenceIT::formatSection)
                        .collect(Collectors.joining("\n")));
    }

    private static String formatSection(JavaClass mapping) {
        return "### "
                + mapping.getName()
                        .replace("Settings", "")
                        .replaceAll("(?<=[a-z])(?=[A-Z])", " ")
                        .replace("Http", "HTTP")
                + "\n\n"
                + formatComment(mapping) + "\n\n| Setting | Default | Meaning |\n|---|---|---|\n"
                + formatRows(
                        mapping,
                        findAnnotationValue(mapping, "ConfigMapping", "prefix").orElseThrow());
    }

    private static String formatRows(JavaClass group, String prefix) {
        return group.getMethods().stream()
                .filter(method -> !method.isDefault() && !method.isStatic())
                .map(method -> formatRow(group, method, prefix))
                .collect(Collectors.joining());
    }

    private static String formatRow(JavaClass group, JavaMethod setting, String prefix) {
        String name = findAnnotationValue(setting, "WithName", "value")
                .orElse(setting.getName().replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT));
        String key = prefix + "." + name + (setting.getReturnType().getValue().equals("Map") ? ".NAME" : "");
        return group.getNestedClasses().stream()
                .filter(nested -> nested.isInterface()
                        && setting.getReturnType().getGenericValue().matches(".*\\b" + nested.getName() + "\\b.*"))
                .findFirst()
                .map(nested -> formatRows(nested, key))
                .orElseGet(() -> "| `%s` | %s | %s |\n"
                        .formatted(
                                key,
                                findAnnotationValue(setting, "WithDefault", "value")
                                        .map(value -> "`" + value + "`")
                                        .orElse(""),
                                formatComment(setting).replace("|", "\\|")));
    }

    private static String formatComment(JavaAnnotatedElement element) {
        assertThat(element.getComment()).as("the Javadoc of %s", element).isNotBlank();
        return element.getComment()
                .replaceAll("\\s+", " ")
                .replace("<p>", "")
                .replaceAll("\\{@(?:code|link) #?((?:[^{}]|\\{[^}]*})*)}", "`$1`")
                .strip();
    }

    private static Optional<String> findAnnotationValue(JavaAnnotatedElement element, String type, String member) {
        return element.getAnnotations().stream()
                .filter(annotation -> annotation.getType().getValue().equals(type))
                .map(annotation ->
                        annotation.getNamedParameter(member).toString().replaceAll("^\"|\"$", ""))
                .findFirst();
    }

    private static void assertPageIsCurrent(String name, String reference) throws IOException {
        Path page = Project.getRoot().resolve("docs").resolve(name);
        String written = Files.readString(page);
        assertThat(written).contains(MARKER);
        String current = written.substring(0, written.indexOf(MARKER)) + MARKER + "\n" + reference;
        if (!written.equals(current)) {
            Files.writeString(page, current);
            throw new AssertionError("docs/" + name + " was behind the code and has been rewritten; commit it.");
        }
    }
}
