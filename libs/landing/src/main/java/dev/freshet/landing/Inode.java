package dev.freshet.landing;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The result of one stat call, which follows symbolic links. */
record Inode(Map<String, Object> attributes) {
    private static final String ATTRIBUTE_NAMES = "unix:size,ctime,lastModifiedTime,ino,dev,isRegularFile,isDirectory";

    static Inode of(Path path) throws IOException {
        return new Inode(Files.readAttributes(path, ATTRIBUTE_NAMES));
    }

    /** Returns empty if {@code path} does not exist, has a regular file as its parent, or is a dangling link. */
    static Optional<Inode> find(Path path) throws IOException {
        try {
            return Optional.of(of(path));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (FileSystemException e) {
            if (Files.isSymbolicLink(path) || Files.isRegularFile(Objects.requireNonNull(path.getParent()))) {
                return Optional.empty();
            }
            throw e;
        }
    }

    boolean isDirectory() {
        return (Boolean) getAttribute("isDirectory");
    }

    String getDevice() {
        return getAttribute("dev").toString();
    }

    String getIdentity() {
        return getDevice() + ":" + getAttribute("ino");
    }

    /**
     * Returns empty unless this is a regular file. The change time and the inode number reveal a replacement that keeps
     * the size and the modification time. The signature omits the device, which differs between machines.
     */
    Optional<LandedFile> toLandedFile(String path) {
        if (!(Boolean) getAttribute("isRegularFile")) {
            return Optional.empty();
        }
        FileTime changeTime = (FileTime) getAttribute("ctime");
        String signature = getAttribute("size") + " " + getAttribute("ino") + " " + changeTime.to(TimeUnit.MICROSECONDS)
                + " " + ((FileTime) getAttribute("lastModifiedTime")).to(TimeUnit.MICROSECONDS);
        return Optional.of(new LandedFile(path, signature, (Long) getAttribute("size"), changeTime.toInstant()));
    }

    private Object getAttribute(String name) {
        return Objects.requireNonNull(attributes.get(name));
    }
}
