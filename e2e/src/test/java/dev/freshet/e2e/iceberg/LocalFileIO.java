package dev.freshet.e2e.iceberg;

import java.util.Map;
import org.apache.iceberg.Files;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Lets Iceberg's client read a folder store without Hadoop. */
public final class LocalFileIO implements FileIO {
    private static final long serialVersionUID = 1;

    static String toLocalPath(String location) {
        return location.substring("file://".length());
    }

    @Override
    public InputFile newInputFile(String location) {
        return Files.localInput(toLocalPath(location));
    }

    @Override
    public OutputFile newOutputFile(String location) {
        throw new UnsupportedOperationException("A reader writes nothing.");
    }

    @Override
    public void deleteFile(String location) {
        throw new UnsupportedOperationException("A reader deletes nothing.");
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }
}
