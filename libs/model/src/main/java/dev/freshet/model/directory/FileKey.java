package dev.freshet.model.directory;

import java.util.ArrayList;
import java.util.List;

/** A key under which {@link FileRecords} indexes records. */
public record FileKey(Kind kind, String value) {
    public enum Kind {
        /** The record of the file that is at a path. */
        PATH("path"),
        /** The records of a path's earlier contents. */
        SUPERSEDED_PATH("superseded"),
        /** The records whose rows came from a content. */
        CONTENT("content"),
        /** The records whose rows came from a log with a {@link LogPosition#fingerprint}. */
        FINGERPRINT("fingerprint"),
        /** The duplicates of a record. */
        ORIGINAL("original");

        private final String code;

        Kind(String code) {
            this.code = code;
        }

        /** The name in stored indexes. */
        public String getCode() {
            return code;
        }
    }

    public static FileKey ofPath(String path) {
        return new FileKey(Kind.PATH, path);
    }

    public static FileKey ofSupersededPath(String path) {
        return new FileKey(Kind.SUPERSEDED_PATH, path);
    }

    public static FileKey ofContent(String hash) {
        return new FileKey(Kind.CONTENT, hash);
    }

    public static FileKey ofFingerprint(String fingerprint) {
        return new FileKey(Kind.FINGERPRINT, fingerprint);
    }

    public static FileKey ofOriginal(long fileId) {
        return new FileKey(Kind.ORIGINAL, Long.toString(FileIds.getFileNumber(fileId)));
    }

    /** The keys under which {@code file} is indexed. */
    public static List<FileKey> listKeys(FileRecord file) {
        List<FileKey> keys = new ArrayList<>();
        if (!file.isSuperseded()) {
            keys.add(ofPath(file.path()));
        } else if (file.state() != FileRecord.State.RETRACTED) {
            keys.add(ofSupersededPath(file.path()));
        }
        if (file.rows() > 0) {
            keys.add(ofContent(file.contentHash()));
            file.log().ifPresent(log -> keys.add(ofFingerprint(log.fingerprint())));
        }
        file.duplicateOf().ifPresent(original -> keys.add(ofOriginal(original)));
        return keys;
    }
}
