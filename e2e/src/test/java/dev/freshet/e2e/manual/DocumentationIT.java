package dev.freshet.e2e.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.e2e.Modules;
import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks that the links of the documentation resolve and that its lists are complete. */
class DocumentationIT {
    private static final Path ROOT = Project.getRoot();

    @Test
    void resolvesEveryLink() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : Stream.concat(listPages(ROOT).stream(), listPages(ROOT.resolve("docs")).stream())
                .toList()) {
            for (String link : findAll("]\\((?!https?:)([^)\\s]+)\\)", Files.readString(page))) {
                String[] parts = link.split("#", 2);
                Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
                if (!Files.exists(target)
                        || (parts.length == 2 && !findAnchors(target).contains(parts[1]))) {
                    broken.add(ROOT.relativize(page) + ": " + link);
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void readmeListsEveryPage() throws IOException {
        assertThat(Files.readString(ROOT.resolve("README.md")))
                .contains(listPages(ROOT.resolve("docs")).stream()
                        .map(page -> "(" + ROOT.relativize(page) + ")")
                        .toList());
    }

    @Test
    void commandsPageListsEveryCommand(@TempDir Path temp) throws IOException {
        try (ChildProcess help = new ChildProcess(
                Project.createLauncherCommand(List.of("--help")), Map.of(), temp.resolve("help.log"))) {
            assertThat(help.awaitExit()).isZero();
            assertThat(findAll("`([a-z]+)[ `]", Files.readString(ROOT.resolve("docs/commands.md"))))
                    .containsAll(findAll("(?m)^  ([a-z]+)  ", help.readLog()));
            assertThat(help.readLog()).contains("\n  serve  ");
        }
    }

    @Test
    void architecturePageNamesExistingClasses() throws IOException {
        List<String> classes = new ArrayList<>();
        for (Path module : Modules.listProductModules()) {
            try (Stream<Path> files = Files.walk(module.resolve("src/main"))) {
                files.forEach(file -> classes.add(file.getFileName().toString().replace(".java", "")));
            }
        }
        assertThat(findAll("`([A-Z]\\w+)[.`]", Files.readString(ROOT.resolve("docs/architecture.md"))))
                .isNotEmpty()
                .filteredOn(name -> !classes.contains(name))
                .isEmpty();
    }

    private static List<String> findAnchors(Path page) throws IOException {
        return findAll("(?m)^#+ (.*)", Files.readString(page)).stream()
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static List<Path> listPages(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.toString().endsWith(".md")).toList();
        }
    }

    private static List<String> findAll(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }
}
