package dev.freshet.e2e.manual;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A page's {@code sh} block, and the lines of the {@code text} block that directly follows it, if one does. */
record TutorialStep(String commands, List<String> expectedLines) {
    private static final Pattern BLOCKS = Pattern.compile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?");

    static List<TutorialStep> parseSteps(String page) {
        return BLOCKS.matcher(page)
                .results()
                .map(found -> new TutorialStep(
                        found.group(1),
                        Objects.requireNonNullElse(found.group(2), "").lines().toList()))
                .toList();
    }

    boolean keepsRunning() {
        return commands.endsWith("# keeps running\n");
    }

    int getExitCode() {
        return commands.endsWith("# exits with 1\n") ? 1 : 0;
    }

    /** Matches the expected lines in order, with any text between them. */
    Pattern getOutputPattern() {
        return Pattern.compile(expectedLines.stream()
                .map(line -> Stream.of(line.split(" ?\\.\\.\\. ?", -1))
                        .map(Pattern::quote)
                        .collect(Collectors.joining(".*?")))
                .collect(Collectors.joining("(?s:.*?)")));
    }
}
