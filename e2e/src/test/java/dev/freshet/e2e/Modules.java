package dev.freshet.e2e;

import dev.freshet.testkit.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The project's Maven modules. */
public final class Modules {
    private Modules() {}

    /** The folders of those that users run. */
    public static List<Path> listProductModules() throws IOException {
        return Pattern.compile("<module>(libs/.*|.*-service|standalone|cli)</module>")
                .matcher(Files.readString(Project.getRoot().resolve("pom.xml")))
                .results()
                .map(match -> Project.getRoot().resolve(match.group(1)))
                .toList();
    }
}
