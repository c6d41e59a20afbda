package dev.freshet.query.worker;

import com.google.common.base.Throwables;
import dev.freshet.engine.ScanSource;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.StreamedScan;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import dev.freshet.runtime.Threads;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** The parent's side of one request's streamed scans. Closing it releases the splits that the worker still holds. Thread-safe. */
final class SplitServer implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(SplitServer.class.getName());

    /** A worker has one call in progress for each of its engine's threads. */
    private static final Executor FETCHERS = Executors.newCachedThreadPool(Threads.named("query-split"));

    private final List<StreamedScan> scans;
    private final SqlEngine engine;
    private final DataOutputStream out;

    /** By call id. This and {@code isClosed} are guarded by this. */
    private final Map<Integer, ScanSource.Split> openSplits = new HashMap<>();

    private boolean isClosed;

    SplitServer(Collection<String> viewQueries, SqlEngine engine, DataOutputStream out) {
        this.scans = viewQueries.stream()
                .flatMap(sql -> StreamedScan.findReadBy(sql).stream())
                .toList();
        this.engine = engine;
        this.out = out;
    }

    List<RemoteScans.ScanDescription> describeScans() {
        return IntStream.range(0, scans.size())
                .mapToObj(index -> {
                    StreamedScan scan = scans.get(index);
                    return new RemoteScans.ScanDescription(
                            index,
                            scan.getId(),
                            scan.getColumns().stream().map(Column::name).toList(),
                            scan.getColumns().stream().map(Column::type).toList(),
                            IntStream.range(0, scan.getSource().getSplitCount())
                                    .mapToObj(scan.getSource()::getRowCount)
                                    .toList());
                })
                .toList();
    }

    void onCall(int type, byte[] payload) {
        ByteBuffer arguments = ByteBuffer.wrap(payload);
        int callId = arguments.getInt();
        if (type == WorkerProtocol.CLOSE_SPLIT) {
            release(callId);
        } else {
            FETCHERS.execute(() -> respond(callId, arguments));
        }
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        List.copyOf(openSplits.keySet()).forEach(this::release);
    }

    private void respond(int callId, ByteBuffer arguments) {
        try {
            try {
                WorkerProtocol.writeFrame(
                        out,
                        WorkerProtocol.SPLIT_OPENED,
                        WorkerProtocol.prependCallId(
                                callId, openSplit(callId, arguments).getBytes(StandardCharsets.UTF_8)));
            } catch (RuntimeException e) {
                FreshetException failure = e instanceof FreshetException known
                        ? known
                        : new FreshetException(ErrorCode.INTERNAL, Throwables.getStackTraceAsString(e));
                WorkerProtocol.writeFrame(
                        out,
                        WorkerProtocol.SPLIT_FAILED,
                        WorkerProtocol.prependCallId(callId, WorkerProtocol.encodeFailure(failure)));
            }
        } catch (IOException e) {
            LOG.log(System.Logger.Level.DEBUG, "A worker exited before its split was fetched.", e);
        }
    }

    private String openSplit(int callId, ByteBuffer arguments) {
        StreamedScan scan = scans.get(arguments.getInt());
        int splitIndex = arguments.getInt();
        List<Column> columns = new ArrayList<>();
        while (arguments.hasRemaining()) {
            columns.add(scan.getColumns().get(arguments.getInt()));
        }
        try (SqlSession session = engine.openSession()) {
            ScanSource.Split split = scan.getSource().openSplit(session, splitIndex, columns);
            retain(callId, split);
            return split.sql();
        }
    }

    private synchronized void retain(int callId, ScanSource.Split split) {
        if (isClosed) {
            split.release().run();
        } else {
            openSplits.put(callId, split);
        }
    }

    private synchronized void release(int callId) {
        Optional.ofNullable(openSplits.remove(callId))
                .ifPresent(split -> split.release().run());
    }
}
