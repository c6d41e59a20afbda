package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Sums over all file records of a table, which are maintained with each commit. */
public record FileTotals(
        @JsonProperty("loadedCount") long loadedCount,
        @JsonProperty("failedCount") long failedCount,
        @JsonProperty("retractedCount") long retractedCount,
        @JsonProperty("duplicateCount") long duplicateCount,
        @JsonProperty("rejectedRowCount") long rejectedRowCount,
        @JsonProperty("lateRowCount") long lateRowCount,
        @JsonProperty("byteCount") long byteCount) {
    public static final FileTotals ZERO = new FileTotals(0, 0, 0, 0, 0, 0, 0);

    public long countFiles() {
        return loadedCount + failedCount + retractedCount + duplicateCount;
    }

    FileTotals plus(FileRecord file) {
        return add(file, 1);
    }

    FileTotals minus(FileRecord file) {
        return add(file, -1);
    }

    private FileTotals add(FileRecord file, long sign) {
        FileRecord.State state = file.state();
        // A superseded record is reported as a part of its path's file.
        long count = file.isSuperseded() ? 0 : sign;
        return new FileTotals(
                loadedCount + (state == FileRecord.State.LOADED ? count : 0),
                failedCount + (state == FileRecord.State.FAILED ? count : 0),
                retractedCount + (state == FileRecord.State.RETRACTED ? count : 0),
                duplicateCount + (state == FileRecord.State.DUPLICATE ? count : 0),
                rejectedRowCount + sign * file.rejected(),
                lateRowCount + sign * file.late(),
                byteCount + count * file.bytes());
    }
}
