package dev.freshet.bench.peers;

import dev.freshet.bench.polls.Polls;
import dev.freshet.testkit.Project;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Another system, in its own process and directory. It responds to each input line with one line. */
final class PeerProcess implements AutoCloseable {
    static final Path SOURCES = Project.getRoot().resolve("bench/peers");

    private final Path directory = Files.createTempDirectory("freshet-peer");
    private final Process process;
    private final BufferedReader responses;
    private final Writer commands;

    /** The directory, which holds {@code inventory.csv}, is appended to {@code command}. */
    PeerProcess(String... command) throws IOException {
        Files.writeString(directory.resolve("inventory.csv"), Polls.generateInventory());
        process = new ProcessBuilder(Stream.concat(Stream.of(command), Stream.of(directory.toString()))
                        .toList())
                .redirectError(directory.resolve("errors.log").toFile())
                .start();
        responses = process.inputReader(StandardCharsets.UTF_8);
        commands = process.outputWriter(StandardCharsets.UTF_8);
    }

    Path getDirectory() {
        return directory;
    }

    String sendCommand(String command) throws IOException {
        commands.write(command.replace('\n', ' ') + "\n");
        commands.flush();
        String response = responses.readLine();
        if (response == null) {
            throw new IOException("The peer ended: " + Files.readString(directory.resolve("errors.log")));
        }
        return response;
    }

    List<Long> queryNumbers(String command) throws IOException {
        return Pattern.compile(",")
                .splitAsStream(sendCommand(command))
                .map(Long::valueOf)
                .toList();
    }

    /** Returns a new directory with links to {@code files}. */
    Path linkFiles(List<Path> files) throws IOException {
        Path linkDirectory = Files.createTempDirectory(directory, "files");
        for (Path file : files) {
            Files.createLink(linkDirectory.resolve(file.getFileName()), file);
        }
        return linkDirectory;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        FileUtils.deleteQuietly(directory.toFile());
    }
}
