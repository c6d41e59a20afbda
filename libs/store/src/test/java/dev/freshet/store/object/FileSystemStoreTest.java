package dev.freshet.store.object;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.model.error.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class FileSystemStoreTest extends ObjectStoreContract {
    @Override
    ObjectStore createEmptyStore() {
        return new FileSystemStore(directory.resolve("store"));
    }

    @Test
    void failsWhenRootDirectoryIsMissing() throws IOException {
        ObjectStore store = createEmptyStore();
        Files.move(directory.resolve("store"), directory.resolve("elsewhere"));
        assertThatThrownBy(() -> store.read("format.json")).isInstanceOf(StoreException.class);
    }

    @Test
    void classifiesFullDisk() {
        assertThat(new StoreException("write key", new UncheckedIOException(new IOException("No space left on device")))
                        .code())
                .isEqualTo(ErrorCode.DISK_FULL);
        assertThat(new StoreException("write key", new IOException("Input/output error")).code())
                .isEqualTo(ErrorCode.STORE_UNAVAILABLE);
    }
}
