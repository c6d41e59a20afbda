package dev.freshet.ingest.file.load;

import dev.freshet.formats.FeedFile;
import dev.freshet.ingest.feed.CommitOutcomes;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.ingest.file.load.BatchLoader.Result;
import dev.freshet.landing.LandedFile;
import dev.freshet.landing.LandingArea;
import dev.freshet.landing.LandingPaths;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.feed.PendingInput;
import dev.freshet.model.time.Times;
import dev.freshet.store.log.CommitOutcome;
import dev.freshet.tables.FeedLoader;
import dev.freshet.tables.feed.RowTimeLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;

/** One attempt to load a batch: fetch, plan, extract, parse and commit. Not thread-safe. */
final class BatchLoad {
    private interface FileTask<T> {
        T run() throws IOException;
    }

    private final IngestContext context;
    private final Table table;
    private final Feed feed;
    private final FilePattern pattern;
    private final LandingArea landing;
    private final FeedLoader parser;
    private final Executor fetchPool;
    private final LoadTransaction transaction;
    private final FileFetcher fetcher;
    private final BatchPlanner planner;
    private final Instant startedAt;

    // The fetch threads add to these.
    private final Set<String> changedPaths = ConcurrentHashMap.newKeySet();
    private final Map<String, String> transientErrors = new ConcurrentHashMap<>();
    private final Map<String, String> fileErrors = new ConcurrentHashMap<>();

    BatchLoad(
            IngestContext context,
            LandingArea landing,
            FeedLoader parser,
            Executor fetchPool,
            FilePattern pattern,
            LoadTransaction transaction,
            FileFetcher fetcher,
            Instant startedAt) {
        this.context = context;
        this.table = transaction.getTable();
        this.feed = table.findFeed().orElseThrow();
        this.pattern = pattern;
        this.landing = landing;
        this.parser = parser;
        this.fetchPool = fetchPool;
        this.transaction = transaction;
        this.fetcher = fetcher;
        this.planner = new BatchPlanner(table, pattern, transaction, landing, fetcher, startedAt);
        this.startedAt = startedAt;
    }

    Result run(List<FileObservation> batch, Supplier<PendingInput> pending) {
        List<FetchedFile> files = fetchFiles(batch);
        if (findRetry().isEmpty()) {
            planFiles(files);
        }
        List<FeedFile> inputs = findRetry().isEmpty() ? extractFiles(planner.getParseSteps()) : List.of();
        Optional<Result> retry = findRetry().or(() -> parseFiles(inputs, files));
        if (retry.isPresent()) {
            return retry.get();
        }
        if (!transaction.getRecords().isEmpty()
                && CommitOutcomes.requireKnown(
                                transaction.commit(pending, findFirstArrival(), startedAt, UpdateMethod.LOAD))
                        instanceof CommitOutcome.Conflict) {
            return new Result.Conflict();
        }
        return new Result.Done(transaction.getRecords(), planner.getUnchangedFiles(), planner.getPostponedPaths());
    }

    /** Plans the deletions and the unreadable files, and returns the other files that are still due. */
    private List<FetchedFile> fetchFiles(List<FileObservation> batch) {
        Map<LandedFile, Optional<FileRecord>> dueFiles = new LinkedHashMap<>();
        for (FileObservation observation : batch) {
            Optional<FileRecord> record = transaction.getBaseRecords().findByPath(observation.path());
            if (observation.file().isEmpty()) {
                record.filter(deleted -> FileRules.followsDeletion(feed, deleted))
                        .ifPresent(this::planDeletion);
            } else if (record.isEmpty()
                    || FileRules.isDue(
                            table,
                            transaction.getBase(),
                            record.get(),
                            observation.file().get())) {
                dueFiles.put(observation.file().get(), record);
            }
        }
        List<FetchedFile> files = mapInParallel(
                List.copyOf(dueFiles.entrySet()),
                entry -> runFileTask(entry.getKey(), () -> {
                    pattern.extractCaptures(entry.getKey().path());
                    return fetcher.fetchFile(entry.getKey(), entry.getValue());
                }));
        for (LandedFile file : dueFiles.keySet()) {
            Optional.ofNullable(fileErrors.remove(file.path())).ifPresent(cause -> planner.planFailure(file, cause));
        }
        return files;
    }

    private void planDeletion(FileRecord record) {
        if (landing.findFile(record.path()).isPresent()) {
            changedPaths.add(record.path());
        } else if (!FileRules.protectsMissingDirectories(feed)
                || landing.findDirectoryId(LandingPaths.getParent(record.path()))
                        .isPresent()) {
            planner.planDeletion(record);
        }
    }

    private void planFiles(List<FetchedFile> files) {
        try {
            planner.planFiles(files);
        } catch (NoSuchFileException e) {
            files.forEach(file -> changedPaths.add(file.getPath()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<FeedFile> extractFiles(List<ParseStep> steps) {
        if (feed.extract().isEmpty()) {
            return steps.stream()
                    .map(step -> step.toInput(pattern, step.file().local()))
                    .toList();
        }
        return mapInParallel(
                steps,
                step -> runFileTask(
                        step.file().file(),
                        () -> Optional.of(step.toInput(pattern, fetcher.extractContent(step.file())))));
    }

    /** Adds the parsed rows to the transaction, or returns why the batch has to be repeated. */
    private Optional<Result> parseFiles(List<FeedFile> inputs, List<FetchedFile> files) {
        Optional<FeedLoader.ParsedFiles> parsed;
        try {
            parsed = inputs.isEmpty()
                    ? Optional.empty()
                    : Optional.of(parser.load(
                            transaction.getSession(),
                            transaction.getStaging(),
                            table,
                            inputs,
                            RowTimeLimits.getLimits(
                                    table,
                                    transaction.getBase(),
                                    context.clock().instant())));
        } catch (RuntimeException | OutOfMemoryError e) {
            return Optional.of(findChangedFiles(files).orElseGet(() -> classifyParseFailure(e, inputs)));
        }
        Optional<Result> changed = findChangedFiles(files);
        if (changed.isEmpty()) {
            ParsedRowWriter writer = new ParsedRowWriter(context, transaction);
            writer.addParsedFiles(planner.getParseSteps(), parsed, fileErrors);
            planner.getCopiesOfParsedFiles().forEach(writer::addCopy);
        }
        return changed;
    }

    private static Result classifyParseFailure(Throwable failure, List<FeedFile> inputs) {
        boolean isHeapExhausted = failure instanceof OutOfMemoryError;
        if (!isHeapExhausted
                && !(failure instanceof FreshetException error
                        && error.code().category() == ErrorCode.Category.RESOURCE)) {
            throw (RuntimeException) failure;
        }
        return inputs.size() > 1
                ? new Result.TooLarge()
                : new Result.Deferred(Map.of(
                        inputs.get(0).path(),
                        isHeapExhausted ? "Loading it exceeded the Java heap." : String.valueOf(failure.getMessage())));
    }

    private Optional<Result> findChangedFiles(List<FetchedFile> files) {
        Set<FetchedFile> readFiles = new HashSet<>(files);
        planner.getParseSteps().forEach(step -> readFiles.add(step.file()));
        readFiles.stream().filter(file -> !fetcher.isIntact(file)).forEach(file -> changedPaths.add(file.getPath()));
        return findRetry();
    }

    private Optional<Result> findRetry() {
        if (!changedPaths.isEmpty()) {
            return Optional.of(new Result.Changed(Set.copyOf(changedPaths)));
        }
        return transientErrors.isEmpty()
                ? Optional.empty()
                : Optional.of(new Result.Deferred(Map.copyOf(transientErrors)));
    }

    /** Runs {@code task}, whose empty result means that {@code file} has changed, and records a failure that concerns only {@code file}. */
    private <T> Optional<T> runFileTask(LandedFile file, FileTask<Optional<T>> task) {
        try {
            Optional<T> result = task.run();
            if (result.isEmpty()) {
                changedPaths.add(file.path());
            }
            return result;
        } catch (IOException | FreshetException e) {
            if (e instanceof NoSuchFileException || !landing.isUnchanged(file)) {
                changedPaths.add(file.path());
            } else if (!(e instanceof FreshetException error)) {
                throw new UncheckedIOException((IOException) e);
            } else if (error.code() == ErrorCode.FILE_UNAVAILABLE) {
                transientErrors.put(file.path(), error.getMessage());
            } else if (error.code() == ErrorCode.BAD_FILE) {
                fileErrors.put(file.path(), error.getMessage());
            } else {
                throw error;
            }
            return Optional.empty();
        }
    }

    private <I, O> List<O> mapInParallel(List<I> items, Function<I, Optional<O>> function) {
        Executor executor = items.size() > 1 ? fetchPool : Runnable::run;
        List<CompletableFuture<Optional<O>>> results = items.stream()
                .map(item -> CompletableFuture.supplyAsync(() -> function.apply(item), executor))
                .toList();
        try {
            CompletableFuture.allOf(results.toArray(CompletableFuture[]::new)).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
        return results.stream().flatMap(result -> result.join().stream()).toList();
    }

    /** A file that was only read again, or was deleted, did not arrive for this batch. */
    private Instant findFirstArrival() {
        return transaction.getRecords().stream()
                .filter(file -> transaction
                        .getBaseRecords()
                        .findById(file.id())
                        .filter(earlier -> earlier.landedAt().equals(file.landedAt()))
                        .isEmpty())
                .map(FileRecord::landedAt)
                .reduce(startedAt, Times::min);
    }
}
