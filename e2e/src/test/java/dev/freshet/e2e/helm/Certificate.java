package dev.freshet.e2e.helm;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;

/** A self-signed certificate for the loopback address, in the forms that Java and Go servers and clients read. */
record Certificate(Path keystore, Path truststore, Path certificatePem, Path keyPem) {
    static final String PASSWORD = "loopback-only";

    static Certificate create(Path directory) throws Exception {
        Certificate certificate = new Certificate(
                Files.createDirectories(directory).resolve("keystore.p12"),
                directory.resolve("truststore.p12"),
                directory.resolve("public.crt"),
                directory.resolve("private.key"));
        new Commands(directory)
                .run(
                        Commands.getJdkTool("keytool"),
                        "-genkeypair",
                        "-alias",
                        "server",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        certificate.keystore().toString(),
                        "-storepass",
                        PASSWORD);
        KeyStore keys = KeyStore.getInstance(certificate.keystore().toFile(), PASSWORD.toCharArray());
        writePem(
                certificate.certificatePem(),
                "CERTIFICATE",
                keys.getCertificate("server").getEncoded());
        writePem(
                certificate.keyPem(),
                "PRIVATE KEY",
                keys.getKey("server", PASSWORD.toCharArray()).getEncoded());
        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        trusted.setCertificateEntry("server", keys.getCertificate("server"));
        try (OutputStream out = Files.newOutputStream(certificate.truststore())) {
            trusted.store(out, PASSWORD.toCharArray());
        }
        return certificate;
    }

    private static void writePem(Path file, String label, byte[] der) throws IOException {
        Files.writeString(
                file,
                "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
                        .formatted(label, Base64.getMimeEncoder().encodeToString(der)));
    }
}
