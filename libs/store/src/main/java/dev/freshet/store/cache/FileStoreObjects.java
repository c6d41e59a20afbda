package dev.freshet.store.cache;

import dev.freshet.model.directory.DataObject;
import dev.freshet.store.object.FileSystemStore;
import java.nio.file.Path;
import java.util.List;

/** The objects of a {@link FileSystemStore}, which the engine reads directly. */
public final class FileStoreObjects implements LocalObjects {
    private final FileSystemStore store;

    public FileStoreObjects(FileSystemStore store) {
        this.store = store;
    }

    @Override
    public Path getDirectory() {
        return store.getRoot();
    }

    @Override
    public Lease fetch(List<DataObject> objects) {
        return new Lease(
                objects.stream().map(object -> store.resolveKey(object.key())).toList(), () -> {});
    }

    @Override
    public boolean repair(List<DataObject> objects) {
        for (DataObject object : objects) {
            if (!new CacheEntry(store.resolveKey(object.key()), object.bytes()).verify(object)) {
                throw Checksums.createMismatchError(object);
            }
        }
        return false;
    }

    @Override
    public void upload(DataObject object, Path file) {
        store.upload(object.key(), file);
    }
}
