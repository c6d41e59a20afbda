package dev.freshet.cli.init;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs {@code init} on made-up files in the shapes that common producers write. */
class ProducersTest {
    private static final String FLOWS = """
            2 123456789012 eni-0a1b2c3d 10.0.0.1 10.0.0.2 443 49152 6 10 8400 1741600800 1741600860 ACCEPT OK
            2 123456789012 eni-0a1b2c3d - - - - - - - 1741600860 1741600920 - NODATA
            """;

    @TempDir
    Path warehouse;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private void writeSample(String path, String text) throws IOException {
        FileUtils.writeStringToFile(warehouse.resolve("feeds").resolve(path).toFile(), text, StandardCharsets.UTF_8);
    }

    private int runInit() {
        return Main.run(
                new PrintWriter(out),
                new PrintWriter(err),
                "init",
                warehouse.toString(),
                warehouse.resolve("feeds").toString());
    }

    private String proposeDefinition(String table) throws IOException {
        assertThat(runInit()).as(err::toString).isZero();
        assertThat(err.toString()).contains(" 0 rejected");
        assertThat(warehouse.resolve("tables").toFile().list()).containsExactly(table + ".yaml");
        return Files.readString(warehouse.resolve("tables/" + table + ".yaml"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end action log-status\n"
            })
    void proposesVpcFlowLogs(String header) throws IOException {
        writeSample(
                "vpcflowlogs/us-east-1/2025/03/10/123456789012_vpcflowlogs_us-east-1_fl-1234abcd_20250310T1000Z_fe123456.log",
                header + FLOWS);
        assertThat(proposeDefinition("vpcflowlogs"))
                .contains(
                        "{year}/{month}/{day}/*_vpcflowlogs_us-east-*_fl-*T*Z_*.log",
                        "delimiter: \" \"",
                        "nulls: [\"-\"]",
                        "bytes: bigint",
                        "start: {type: timestamp, format: epoch_s}",
                        "time: start")
                .containsPattern("account_id: (\\{type: )?text");
    }

    @ParameterizedTest
    @ValueSource(strings = {" ", "\t"})
    void proposesIisAndCloudFrontLogs(String delimiter) throws IOException {
        writeSample(
                "cdn/E2ABCDEF1G3H4J.2025-03-10-10.a1b2c3d4",
                "#Version: 1.0\n#Fields: date time cs-uri-stem sc-bytes cs(User-Agent) time-taken\n"
                        + "2025-03-10 10:00:01 /a 5000 curl/8,x 0.002\n2025-03-10 10:00:05 /b - - 0.1\n"
                                .replace(" ", delimiter));
        assertThat(proposeDefinition("cdn"))
                .contains(
                        "*.{year}-{month}-{day}-*\"",
                        "sc_bytes: {type: bigint",
                        "time_taken: {type: double",
                        "expr: \"date || ' ' || time\"",
                        "time: logged_at");
    }

    @Test
    void proposesOneTableForEachZeekLog() throws IOException {
        String header = "#separator \\x09\n#unset_field\t-\n#fields\tts\tuid\tid.orig_h\tid.orig_p\t";
        writeSample(
                "zeek/conn.log",
                header
                        + "duration\tlocal_orig\n1741600800.123456\tC1\t10.0.0.1\t53\t0.5\tT\n1741600801.000001\tC2\t10.0.0.1\t53\t-\tF\n#close\tx\n");
        writeSample("zeek/dns.log", header + "query\trcode\n1741600800.123456\tC1\t10.0.0.1\t53\texample.com\t0\n");
        assertThat(runInit()).isZero();
        assertThat(warehouse.resolve("tables/conn.yaml"))
                .content()
                .contains(
                        "format: epoch_s",
                        "id_orig_p: {type: bigint",
                        "duration: double",
                        "local_orig: boolean",
                        "time: ts");
        assertThat(warehouse.resolve("tables/dns.yaml")).exists();
    }

    @Test
    void proposesCloudTrail() throws IOException {
        writeSample(
                "CloudTrail/us-east-1/2025/03/10/123456789012_CloudTrail_us-east-1_20250310T1000Z_AbCdefghIJKLmnop.json",
                """
                {"Records":[{"eventVersion":"1.10","userIdentity":{"type":"IAMUser","created":"2025-03-01T00:00:00Z"},"eventTime":"2025-03-10T10:00:00Z",
                "eventName":"GetObject","requestParameters":{"bucketName":"b"},"responseElements":null,"readOnly":true}]}""");
        assertThat(proposeDefinition("cloud_trail"))
                .contains(
                        "Z_*.json",
                        "records: \"$.Records\"",
                        "event_version: {type: text",
                        "request_parameters: {type: json",
                        "read_only: {type: boolean",
                        "time: event_time");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Jan  1 00:00:03 core1 sshd[812]: Accepted publickey, from 10.0.0.1",
                "<38>Dec 31 23:59:58 core1 sshd[812]: link down",
                "2025-03-10T10:00:00.123456+01:00 core1 sshd[812]: link down",
                "<165>1 2025-03-10T10:00:00.003Z core1 sshd 812 ID47 [origin ip=\"10.0.0.1\"] link down"
            })
    void proposesSyslog(String line) throws IOException {
        writeSample("messages", line + "\n");
        assertThat(proposeDefinition("messages"))
                .contains("host: text", "program: text", "pid: bigint", "time: logged_at");
    }

    @Test
    void proposesSparkOutput() throws IOException {
        String part = "/part-00000-3f2b8c1e-7a4d-4e09-b6c5-91d0e8a7f234.c000.csv";
        writeSample("orders/_SUCCESS", "");
        writeSample("orders/_temporary/0/city=Oslo" + part, "x\n");
        writeSample("orders/city=Bern" + part, "");
        writeSample(
                "orders/city=Oslo" + part,
                "2025-03-10T10:00:00.000Z,\"say \\\"hi\\\", twice\",1\n2025-03-10T10:01:00.000Z,plain,2\n");
        assertThat(proposeDefinition("orders"))
                .contains(
                        "\"feeds/orders/city={city}/part-*.c*.csv\"",
                        "escape: \"\\\\\"",
                        "column3: bigint",
                        "time: column1");
    }

    @Test
    void proposesNoQuotingForDumpWithStrayQuotes() throws IOException {
        writeSample(
                "notes.tsv",
                "t\tnote\n2025-03-10 10:05\t\"open\n2025-03-10 10:06\tmiddle\n2025-03-10 10:07\tpipe 5\"\n");
        assertThat(proposeDefinition("notes")).contains("quote: \"\"");
    }

    @Test
    void proposesUnsignedCountersAndFineEpochs() throws IOException {
        writeSample("polls.csv", "ts,octets\n1741600800123456,18446744073709551615\n");
        assertThat(proposeDefinition("polls")).contains("format: epoch_us", "octets: ubigint");
    }

    @Test
    void keepsUnlikeFilesApart() throws IOException {
        writeSample("customers.csv", "id,name\n1,a\n");
        writeSample("regions.csv", "id,name\n1,a\n");
        writeSample("stores.csv", "id,name,opened_at,tax_rate\n1,a,2025-01-01,0.1\n");
        writeSample("supplies.csv", "id,name,cost,perishable,sku\n1,a,2,true,x\n");
        assertThat(runInit()).isZero();
        assertThat(warehouse.resolve("tables").toFile().list())
                .containsExactlyInAnyOrder("customers.yaml", "regions.yaml", "stores.yaml", "supplies.yaml");
    }

    @Test
    void failsIfNoFormatIsRecognised() throws IOException {
        writeSample("notes.txt", "Dear reader\nthis is not a table at all\nand has no time\n");
        assertThat(runInit()).isOne();
        assertThat(err.toString()).contains("notes.txt: No format was recognised");
        assertThat(warehouse.resolve("tables")).doesNotExist();
    }
}
