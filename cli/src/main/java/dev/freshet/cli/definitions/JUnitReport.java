package dev.freshet.cli.definitions;

import dev.freshet.definitions.testing.TestOutcome;
import dev.freshet.definitions.yaml.DefinitionTestCase;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes test results in the JUnit XML format that CI systems read. An invalid definition is a test case with an error. */
final class JUnitReport {
    private static final Pattern NOT_XML =
            Pattern.compile("[^\\t\\n\\r\\x20-\\uD7FF\\uE000-\\uFFFD\\x{10000}-\\x{10FFFF}]");

    private JUnitReport() {}

    static void write(Path file, List<TestOutcome> outcomes, List<DefinitionProblem> problems) {
        try (Writer out = Files.newBufferedWriter(file)) {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
            long invalidCount = outcomes.stream()
                    .filter(outcome -> outcome.problem().isPresent())
                    .count();
            xml.writeStartDocument("UTF-8", "1.0");
            xml.writeStartElement("testsuite");
            xml.writeAttribute("name", "freshet");
            xml.writeAttribute("tests", Integer.toString(outcomes.size() + problems.size()));
            xml.writeAttribute(
                    "failures",
                    Long.toString(outcomes.stream()
                                    .filter(outcome -> !outcome.isPassed())
                                    .count()
                            - invalidCount));
            xml.writeAttribute("errors", Long.toString(invalidCount + problems.size()));
            for (TestOutcome outcome : outcomes) {
                DefinitionTestCase test = outcome.test();
                writeCase(
                        xml,
                        test.file().table(),
                        test.name(),
                        test.file().path(),
                        outcome.problem().isPresent() ? "error" : "failure",
                        outcome.describeDifferences());
            }
            for (DefinitionProblem problem : problems) {
                writeCase(
                        xml,
                        problem.table(),
                        "line " + problem.line(),
                        problem.file(),
                        "error",
                        List.of(problem.toString()));
            }
            xml.writeEndDocument();
            xml.flush();
        } catch (IOException | XMLStreamException e) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST, "Cannot write the --junit file " + file + ": " + e + ".", e);
        }
    }

    /** The case has passed if {@code details} is empty. */
    private static void writeCase(
            XMLStreamWriter xml, String table, String name, String path, String failureElement, List<String> details)
            throws XMLStreamException {
        xml.writeStartElement("testcase");
        xml.writeAttribute("classname", replaceInvalidCharacters(table));
        xml.writeAttribute("name", replaceInvalidCharacters(name));
        xml.writeAttribute("file", replaceInvalidCharacters(path));
        if (!details.isEmpty()) {
            xml.writeStartElement(failureElement);
            xml.writeAttribute("message", replaceInvalidCharacters(details.get(0)));
            xml.writeCharacters(replaceInvalidCharacters(String.join("\n", details)));
            xml.writeEndElement();
        }
        xml.writeEndElement();
    }

    private static String replaceInvalidCharacters(String text) {
        return NOT_XML.matcher(text).replaceAll("?");
    }
}
