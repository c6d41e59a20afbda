package dev.freshet.formats.sample;

import com.google.re2j.Pattern;
import dev.freshet.formats.parser.Line;
import dev.freshet.model.definition.Feed;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Recognises common formats of log lines. */
final class LogStructureDetector {
    private static final java.util.regex.Pattern GROUP_NAME = java.util.regex.Pattern.compile("\\(\\?<(\\w+)>");
    private static final Set<String> INTEGER_GROUPS = Set.of("priority", "pid", "bytes");

    private static final String ISO_TIME =
            "^\\[?(?<logged_at>\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?(?:Z| ?[+-]\\d\\d:?\\d\\d)?)\\]? +";
    private static final String PRIORITY = "<(?<priority>\\d+)>";
    private static final String BSD_TIME = "(?<logged_at>[A-Z][a-z]{2} +\\d\\d? \\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?) ";
    private static final String SYSLOG_TAG = "(?<program>[^\\s:\\[]+)(?:\\[(?<pid>\\d+)\\])?: ?";
    private static final String MESSAGE = "(?<message>.*)$";

    /** From the most specific. */
    private static final List<String> PATTERNS = List.of(
            // The common and combined formats of web servers
            "^(?<client>\\S+) \\S+ (?<account>\\S+) \\[(?<logged_at>[^\\]]+)\\] \"(?<request>.*?)\" (?<status>\\d{3}) (?:(?<bytes>\\d+)|-)(?: \"(?<referrer>.*?)\" \"(?<agent>.*)\")?",
            // Syslog by RFC 5424
            "^" + PRIORITY
                    + "1 (?<logged_at>\\S+) (?<host>\\S+) (?<program>\\S+) (?:(?<pid>\\d+)|\\S+) (?<message_id>\\S+) (?<structured_data>-|(?:\\[(?:[^\\]\\\\]|\\\\.)*\\])+) ?"
                    + MESSAGE,
            // Syslog by RFC 3164, as sent and as written to files
            "^" + PRIORITY + BSD_TIME + "(?<host>\\S+) " + SYSLOG_TAG + MESSAGE,
            "^" + BSD_TIME + "(?<host>\\S+) " + SYSLOG_TAG + MESSAGE,
            "^" + BSD_TIME + MESSAGE,
            ISO_TIME + "\\[?(?<level>[DIWEF]|TRACE|DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL|FATAL)\\]?:? +" + MESSAGE,
            // The default of rsyslog, and journalctl's short-iso
            "^(?<logged_at>\\d{4}-\\d\\d-\\d\\dT\\S+) (?<host>\\S+) " + SYSLOG_TAG + MESSAGE,
            ISO_TIME + MESSAGE);

    private LogStructureDetector() {}

    /** Returns the first pattern that most lines match. Indented lines, as of a stack trace, do not count. */
    static Optional<FileStructure> detect(List<Line> head) {
        List<String> lines = head.stream()
                .map(Line::text)
                .filter(text -> !text.isEmpty() && !Character.isWhitespace(text.charAt(0)))
                .toList();
        for (String candidate : PATTERNS) {
            Pattern pattern = Pattern.compile(candidate);
            if (2 * lines.stream().filter(line -> pattern.matcher(line).find()).count() > lines.size()) {
                // Some messages have no tag, such as "last message repeated 3 times".
                return Optional.of(ofPattern(candidate.replace(SYSLOG_TAG, "(?:" + SYSLOG_TAG + ")?")));
            }
        }
        return Optional.empty();
    }

    static FileStructure getUnstructured() {
        return ofPattern("^" + MESSAGE);
    }

    private static FileStructure ofPattern(String pattern) {
        Map<String, String> fields = new LinkedHashMap<>();
        GROUP_NAME
                .matcher(pattern)
                .results()
                .map(group -> group.group(1))
                .forEach(name -> fields.put(name, INTEGER_GROUPS.contains(name) ? "BIGINT" : FileStructure.TEXT));
        return new FileStructure(Feed.FileFormat.LINES, fields, Optional.of(pattern), Optional.empty(), Map.of());
    }
}
