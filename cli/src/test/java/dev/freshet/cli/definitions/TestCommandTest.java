package dev.freshet.cli.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;

class TestCommandTest {
    private final StringWriter output = new StringWriter();

    @Test
    void passesTheTestsOfTheShopExample() {
        assertThat(run("test", "../examples/shop")).as(output::toString).isZero();
        assertThat(output.toString()).contains("4 tests passed, 0 failed");
    }

    @Test
    void printsDifferencesAndWritesJUnitXml(@TempDir Path directory) throws Exception {
        Path tables = Files.createDirectories(directory.resolve("tables"));
        Files.writeString(tables.resolve("one.sql"), "SELECT 1 AS n");
        Files.writeString(
                tables.resolve("one.test.yaml"),
                "right: {expect: [{n: 1}]}\n\"<wrong\\e>\": {expect: [{n: 2}]}\ninvalid: {expect: [{m: 1}]}");
        Path report = directory.resolve("report.xml");

        assertThat(run("test", directory.toString(), "--junit", report.toString()))
                .isEqualTo(1);

        assertThat(output.toString())
                .contains(
                        "(tables/one.test.yaml:2)", "missing     n: 2", "unexpected  n: 1", "1 test passed, 2 failed");
        Element suite = DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(report.toFile())
                .getDocumentElement();
        assertThat(List.of("tests", "failures", "errors"))
                .map(suite::getAttribute)
                .containsExactly("3", "1", "1");
        assertThat(suite.getElementsByTagName("failure").item(0).getTextContent())
                .contains("n: 2");
        assertThat(run("check", directory.toString())).isEqualTo(1);
    }

    private int run(String... arguments) {
        return Main.run(new PrintWriter(output), new PrintWriter(output), arguments);
    }
}
