package dev.freshet.formats.parser;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;

/** Recognises well-known binary formats, so that such a file is not reported as text in a wrong encoding. */
final class BinaryFormats {
    static final int PREFIX_BYTES = 512;

    private static final String CONVERT = "Convert it, or register a converter as the table's `extract` program.";

    /** {@code magic} is in hexadecimal. */
    private record Signature(int offset, String magic, String name, String advice) {
        Signature(String magic, String name) {
            this(0, magic, name, CONVERT);
        }
    }

    private static final List<Signature> SIGNATURES = List.of(
            new Signature(0, "50415231", "Parquet", "Set `format: parquet`, and land it without further compression."),
            new Signature(0, "d0cf11e0", "a spreadsheet or another office document (xls)", "Export it as CSV."),
            new Signature(257, "7573746172", "a tar archive", "Land its files separately."),
            new Signature("4f626a01", "an Avro container"),
            new Signature("4f5243", "ORC"),
            new Signature("4152524f5731", "Arrow IPC (Feather)"),
            new Signature("53514c69746520", "a SQLite database"),
            new Signature("255044462d", "a PDF document"),
            new Signature("89484446", "HDF5"),
            new Signature("d4c3b2a1", "a packet capture (pcap)"),
            new Signature("a1b2c3d4", "a packet capture (pcap)"),
            new Signature("0a0d0d0a", "a packet capture (pcapng)"),
            new Signature("456c6646696c65", "a Windows event log (evtx)"),
            new Signature("4c504b5348485248", "a systemd journal"),
            new Signature("377abcaf271c", "a 7z archive"),
            new Signature("526172211a07", "a RAR archive"),
            new Signature("04224d18", "compressed with LZ4"),
            new Signature("ff060000734e61507059", "compressed with Snappy"),
            new Signature("1f9d", "compressed with compress (.Z)"),
            new Signature("1f8b", "compressed twice"),
            new Signature("504b0304", "compressed twice"),
            new Signature("89504e47", "a PNG image"),
            new Signature("ffd8ff", "a JPEG image"));

    private BinaryFormats() {}

    /** Throws if the first bytes of a decompressed file have a known signature. A text may begin with the same letters, but is not binary. */
    static void checkText(byte[] prefix) {
        String text = new String(prefix, StandardCharsets.UTF_8);
        if (text.indexOf(0) < 0 && text.indexOf('\ufffd') < 0 && !text.startsWith("%PDF-")) {
            return;
        }
        String hex = HexFormat.of().formatHex(prefix);
        for (Signature signature : SIGNATURES) {
            if (hex.startsWith(signature.magic(), 2 * signature.offset())) {
                throw new BadFileException("The file is " + signature.name() + ", not text. " + signature.advice());
            }
        }
    }
}
