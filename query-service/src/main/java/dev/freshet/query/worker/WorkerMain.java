package dev.freshet.query.worker;

import com.google.common.base.Throwables;
import dev.freshet.analyzer.request.UserQuery;
import dev.freshet.analyzer.validation.TimestampLiterals;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.StreamedScan;
import dev.freshet.engine.result.BoundQuery;
import dev.freshet.engine.result.EnginePlanRenderer;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import dev.freshet.query.execution.PathRedactor;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.TimeZone;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** A worker process. It runs one request at a time, and exits when its standard input closes, as it does when its parent dies. */
public final class WorkerMain {
    private static final long STACK_BYTES = 256L << 20;
    private static final int CHUNK_BYTES = 64 << 10;

    private final DataOutputStream out =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    private final RemoteScans scans = new RemoteScans(out);
    private final SqlEngine engine;
    private final Path directory;
    private final PathRedactor paths;
    private long memoryLimitBytes;
    private volatile boolean isCancelled;
    private volatile Optional<SqlSession> activeSession = Optional.empty();

    private WorkerMain(SqlEngine.ResourceLimits limits) {
        engine = new SqlEngine(limits);
        directory = limits.spillDirectory();
        paths = new PathRedactor(limits.allowedDirectories());
        memoryLimitBytes = limits.memoryBytes();
    }

    /** The arguments are the memory limit in bytes, the thread count, the worker's own directory and the allowed directories. */
    public static void main(String[] arguments) {
        // The driver builds the timestamps inside lists and structs in the default zone, where some do not exist.
        TimeZone.setDefault(TimeZone.getTimeZone(ZoneOffset.UTC));
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            System.err.println(Throwables.getStackTraceAsString(failure));
            Runtime.getRuntime().halt(1);
        });
        List<Path> allowedDirectories =
                Stream.of(arguments).skip(3).map(Path::of).toList();
        try {
            new WorkerMain(new SqlEngine.ResourceLimits(
                            allowedDirectories,
                            Path.of(arguments[2]),
                            Long.parseLong(arguments[0]),
                            Integer.parseInt(arguments[1])))
                    .serve();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().halt(0);
    }

    private void serve() throws IOException {
        Executor executor = Executors.newSingleThreadExecutor(task -> new Thread(null, task, "query", STACK_BYTES));
        DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
        WorkerProtocol.writeFrame(out, WorkerProtocol.READY, WorkerProtocol.EMPTY);
        for (int type = in.read(); type >= 0; type = in.read()) {
            byte[] payload = WorkerProtocol.readPayload(in);
            switch (type) {
                case WorkerProtocol.REQUEST -> {
                    isCancelled = false;
                    executor.execute(() -> respond(payload));
                }
                case WorkerProtocol.CANCEL -> {
                    isCancelled = true;
                    scans.cancelCalls();
                    cancelActiveSession();
                }
                default -> scans.onResponse(type, payload);
            }
        }
    }

    private synchronized void cancelActiveSession() {
        activeSession.ifPresent(SqlSession::cancel);
    }

    private synchronized void setActiveSession(Optional<SqlSession> session) {
        activeSession = session;
    }

    private void respond(byte[] payload) {
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(payload))) {
            long memoryBytes = in.readLong();
            List<StreamedScan> openScans = Stream.of((RemoteScans.ScanDescription[]) in.readObject())
                    .map(scans::open)
                    .toList();
            ChunkOutput chunks = new ChunkOutput();
            Optional<FreshetException> failure = run((WorkerRequest) in.readObject(), memoryBytes, chunks);
            openScans.forEach(StreamedScan::close);
            // A result that fails within its first chunk is reported as a plain error.
            if (failure.isEmpty() || chunks.hasSent) {
                chunks.send();
            }
            WorkerProtocol.writeFrame(
                    out,
                    failure.isEmpty() ? WorkerProtocol.END : WorkerProtocol.FAILURE,
                    failure.isEmpty() ? WorkerProtocol.EMPTY : WorkerProtocol.encodeFailure(failure.get()));
        } catch (IOException e) {
            // The parent has closed the pipe.
            Runtime.getRuntime().halt(0);
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    private Optional<FreshetException> run(WorkerRequest request, long memoryBytes, OutputStream chunks) {
        try (SqlSession session = engine.openSession()) {
            setActiveSession(Optional.of(session));
            try {
                if (memoryBytes != memoryLimitBytes) {
                    session.execute("SET memory_limit = '" + memoryBytes + "B'");
                    memoryLimitBytes = memoryBytes;
                }
                request.encoder().withScratchDirectory(directory).write(bind(request, session), chunks);
                return Optional.empty();
            } finally {
                setActiveSession(Optional.empty());
            }
        } catch (FreshetException e) {
            return Optional.of(e);
        } catch (OutOfMemoryError e) {
            return Optional.of(new FreshetException(
                    ErrorCode.OUT_OF_MEMORY, "The values in the result are too large for the heap of a query worker."));
        } catch (RuntimeException | StackOverflowError e) {
            return Optional.of(new FreshetException(ErrorCode.INTERNAL, Throwables.getStackTraceAsString(e)));
        }
    }

    private BoundQuery bind(WorkerRequest request, SqlSession session) {
        if (!request.zone().normalized().equals(ZoneOffset.UTC)) {
            session.execute(
                    "SET SESSION TimeZone = " + Sql.quoteString(request.zone().getId()));
        }
        request.tables().forEach(table -> table.createIn(session));
        request.views().forEach(session::createView);
        request.setupStatements().forEach(session::execute);
        TimestampLiterals.rejectDroppedOffsets(session, request.sql());
        BoundQuery query = new BoundQuery(session, request.sql(), request.parameters(), request.storedRowCount());
        if (request.mode() == UserQuery.ExplainMode.ROWS) {
            return query;
        }
        List<String> operators = request.mode() == UserQuery.ExplainMode.EXPLAIN
                ? EnginePlanRenderer.explainEstimated(query)
                : EnginePlanRenderer.explainAnalyzed(query);
        Stream<List<String>> lines = Stream.concat(request.explainHeader().stream(), operators.stream())
                .map(line -> List.of(paths.redact(line)));
        return new BoundQuery(
                session, session.createTempTable(List.of(new Column(1, "plan", "VARCHAR")), lines), List.of());
    }

    /** Sends chunks of at least {@code CHUNK_BYTES}. It never splits one write, so an encoder's rows stay whole. */
    private final class ChunkOutput extends OutputStream {
        private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
        private boolean hasSent;

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            if (buffer.size() >= CHUNK_BYTES) {
                if (isCancelled) {
                    throw new FreshetException(ErrorCode.CANCELLED, "The query was cancelled.");
                }
                send();
            }
            buffer.write(bytes, offset, length);
        }

        void send() throws IOException {
            if (buffer.size() > 0) {
                hasSent = true;
                WorkerProtocol.writeFrame(out, WorkerProtocol.DATA, buffer.toByteArray());
                buffer.reset();
            }
        }
    }
}
