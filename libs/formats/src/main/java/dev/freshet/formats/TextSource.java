package dev.freshet.formats;

import dev.freshet.engine.SqlSession;
import dev.freshet.formats.conversion.FieldQuery;
import dev.freshet.formats.conversion.LinePattern;
import dev.freshet.formats.parser.BadFileException;
import dev.freshet.formats.parser.Decompressor;
import dev.freshet.formats.parser.InputSchema;
import dev.freshet.formats.parser.MessageRecordReader;
import dev.freshet.formats.parser.RecordBoundary;
import dev.freshet.formats.parser.RecordReader;
import dev.freshet.formats.parser.ResumePoint;
import dev.freshet.formats.staging.RecordStager;
import dev.freshet.formats.staging.RejectWriter;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Function;
import java.util.stream.LongStream;

/** Text files or messages whose records have been parsed and staged. Malformed records are already rejected. */
record TextSource(InputSchema schema, List<BatchFile> files, List<RecordStager.StagedFile> stagedFiles)
        implements RecordSource {
    /** Less input is staged sooner than another thread starts on it. */
    private static final long MIN_TASK_BYTES = 128 << 10;

    /** What opening a file costs, in bytes of input. */
    private static final long FILE_OVERHEAD_BYTES = 8 << 10;

    private static final long MIN_SLICE_BYTES = 1 << 20;
    private static final int TASKS_PER_PROCESSOR = 2;

    /** Reads the files in parallel. An uncompressed file that is most of the batch is itself read in parallel slices. */
    static TextSource stage(InputSchema schema, List<BatchFile> files, BatchDirectory directory) {
        int processorCount = Runtime.getRuntime().availableProcessors();
        long[] sizes = files.stream()
                .mapToLong(file -> FILE_OVERHEAD_BYTES + file.getFile().estimateBytes())
                .toArray();
        long taskBytes =
                Math.max(MIN_TASK_BYTES, LongStream.of(sizes).sum() / (TASKS_PER_PROCESSOR * (long) processorCount));
        List<RecordStager.StagedFile> stagedFiles = splitIntoTasks(files, sizes, taskBytes).parallelStream()
                .map(task -> {
                    long sliceCount = task.get(0).getFile().estimateBytes()
                            / Math.max(taskBytes - FILE_OVERHEAD_BYTES, MIN_SLICE_BYTES);
                    return task.size() == 1 && processorCount > 1 && sliceCount > TASKS_PER_PROCESSOR
                            ? stageSlices(schema, task.get(0), sliceCount, directory)
                            : List.of(stageFiles(schema, task, BatchFile::getFile, directory));
                })
                .toList()
                .stream()
                .flatMap(List::stream)
                .toList();
        files.forEach(BatchFile::failIfMostlyMalformed);
        return new TextSource(schema, files, stagedFiles);
    }

    @Override
    public List<BatchFile> getFiles() {
        return files;
    }

    @Override
    public FieldQuery buildQuery(List<BatchFile> selected) {
        FieldQuery staged = RecordStager.buildQuery(stagedFiles);
        String filter = selected.size() == files.size() ? "" : " WHERE " + BatchFile.buildCondition(selected);
        FieldQuery records = new FieldQuery(staged.query() + filter, staged.fields(), staged.parsedValues(), List.of());
        return schema.feed().format() == Feed.FileFormat.LINES
                ? LinePattern.of(schema).extractFields(records)
                : records;
    }

    @Override
    public void countRecords(SqlSession session, List<BatchFile> selected) {
        // Staging has counted them.
    }

    /** Splits the files into consecutive runs of about equal size. */
    private static List<List<BatchFile>> splitIntoTasks(List<BatchFile> files, long[] sizes, long taskBytes) {
        Map<Long, List<BatchFile>> tasks = new LinkedHashMap<>();
        long precedingBytes = 0;
        for (int index = 0; index < sizes.length; index++) {
            tasks.computeIfAbsent((precedingBytes + sizes[index] / 2) / taskBytes, task -> new ArrayList<>())
                    .add(files.get(index));
            precedingBytes += sizes[index];
        }
        return List.copyOf(tasks.values());
    }

    /** Finding a record boundary is several times as fast as staging, so one thread finds them while others stage. */
    private static List<RecordStager.StagedFile> stageSlices(
            InputSchema schema, BatchFile file, long sliceCount, BatchDirectory directory) {
        FeedFile whole = file.getFile();
        List<ForkJoinTask<RecordStager.StagedFile>> tasks = new ArrayList<>();
        Optional<ResumePoint> start = Optional.of(whole.start());
        while (start.isPresent()) {
            Optional<ResumePoint> end = tasks.size() + 1 < sliceCount
                    ? findSliceEnd(schema, whole, start.get(), whole.estimateBytes() / sliceCount)
                    : Optional.empty();
            FeedFile slice =
                    whole.withSlice(start.get(), end.map(ResumePoint::offset).orElse(whole.endOffset()));
            tasks.add(ForkJoinTask.adapt(() -> stageFiles(schema, List.of(file), any -> slice, directory))
                    .fork());
            start = end;
        }
        // A thread can run only the last task that it forked, and none may outlive an error in another.
        for (int index = tasks.size() - 1; index >= 0; index--) {
            tasks.get(index).quietlyJoin();
        }
        return tasks.stream().map(ForkJoinTask::join).toList();
    }

    /** Returns empty if the rest of the file cannot be split. */
    private static Optional<ResumePoint> findSliceEnd(
            InputSchema schema, FeedFile file, ResumePoint start, long sliceBytes) {
        try {
            return file.messages().isPresent() || Decompressor.isCompressed(file.local())
                    ? Optional.empty()
                    : Optional.of(RecordBoundary.findEnd(
                                    schema.feed(), file.local(), start, start.offset() + sliceBytes))
                            .filter(end -> end.offset() > start.offset() + sliceBytes / 2
                                    && end.lineCount() != ResumePoint.UNKNOWN_LINE_COUNT);
        } catch (IOException e) {
            // Staging the rest reports the error.
            return Optional.empty();
        }
    }

    private static RecordStager.StagedFile stageFiles(
            InputSchema schema, List<BatchFile> files, Function<BatchFile, FeedFile> slices, BatchDirectory directory) {
        List<FeedColumn> metadataColumns = schema.feed().columns().stream()
                .filter(column -> column.metadata().isPresent()
                        && files.get(0).getFile().messages().isPresent())
                .toList();
        try (RecordStager stager = new RecordStager(schema, metadataColumns, directory.allocatePath());
                RejectWriter rejects = directory.openRejectWriter()) {
            for (BatchFile file : files) {
                FeedFile slice = slices.apply(file);
                try (RecordReader reader = slice.openReader(schema)) {
                    stageRecords(file, file.addSlice(slice), reader, stager, rejects);
                    // A JSON key that only a later slice lacks is not missing from the file.
                    if (schema.feed().format() != Feed.FileFormat.JSON
                            || slice.start().equals(file.getFile().start())) {
                        file.addDrift(reader.getDrift());
                    }
                } catch (BadFileException e) {
                    file.fail(e.getMessage());
                }
            }
            return stager.getStagedFile();
        }
    }

    private static void stageRecords(
            BatchFile file, long firstRecordIndex, RecordReader reader, RecordStager stager, RejectWriter rejects) {
        long recordIndex = firstRecordIndex;
        for (; reader.next(); recordIndex++) {
            String error = reader.getError();
            if (error != null) {
                file.reject(rejects, reader.getLineNumber(), error, reader.getText(), true);
            } else {
                stager.append(
                        file.getIndex(),
                        recordIndex,
                        reader,
                        reader instanceof MessageRecordReader messages
                                ? messages.getMessage().metadata()
                                : Map.of());
            }
        }
        file.addRecordCount(recordIndex - firstRecordIndex);
    }
}
