package dev.freshet.query.worker;

import dev.freshet.engine.ScanSource;
import dev.freshet.engine.SqlSession;
import dev.freshet.engine.StreamedScan;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** The worker's side of streamed scans. A worker has no access to the store, so its parent fetches each split. Thread-safe. */
final class RemoteScans {
    /** A {@link StreamedScan} of the parent, with the row count of each split. */
    record ScanDescription(
            int index, String id, List<String> columnNames, List<String> columnTypes, List<Long> rowCounts)
            implements Serializable {}

    private final DataOutputStream out;
    private final AtomicInteger lastCallId = new AtomicInteger();

    /** By call id. Each completes with the query of its split. */
    private final Map<Integer, CompletableFuture<String>> pendingCalls = new ConcurrentHashMap<>();

    RemoteScans(DataOutputStream out) {
        this.out = out;
    }

    StreamedScan open(ScanDescription scan) {
        List<Column> columns = IntStream.range(0, scan.columnNames().size())
                .mapToObj(i -> new Column(
                        i, scan.columnNames().get(i), scan.columnTypes().get(i)))
                .toList();
        return StreamedScan.open(scan.id(), columns, new ScanSource() {
            @Override
            public int getSplitCount() {
                return scan.rowCounts().size();
            }

            @Override
            public long getRowCount(int splitIndex) {
                return scan.rowCounts().get(splitIndex);
            }

            @Override
            public Split openSplit(SqlSession session, int splitIndex, List<Column> requested) {
                return requestSplit(scan.index(), splitIndex, requested);
            }
        });
    }

    void onResponse(int type, byte[] payload) throws IOException {
        CompletableFuture<String> call =
                pendingCalls.get(ByteBuffer.wrap(payload).getInt());
        byte[] body = Arrays.copyOfRange(payload, Integer.BYTES, payload.length);
        if (call != null && type == WorkerProtocol.SPLIT_OPENED) {
            call.complete(new String(body, StandardCharsets.UTF_8));
        } else if (call != null) {
            call.completeExceptionally(WorkerProtocol.decodeFailure(body));
        }
    }

    void cancelCalls() {
        pendingCalls
                .values()
                .forEach(call -> call.completeExceptionally(
                        new FreshetException(ErrorCode.CANCELLED, "The query was cancelled.")));
    }

    private ScanSource.Split requestSplit(int scanIndex, int splitIndex, List<Column> columns) {
        int callId = lastCallId.incrementAndGet();
        ByteBuffer arguments = ByteBuffer.allocate((2 + columns.size()) * Integer.BYTES)
                .putInt(scanIndex)
                .putInt(splitIndex);
        columns.forEach(column -> arguments.putInt(column.id()));
        CompletableFuture<String> call = new CompletableFuture<>();
        pendingCalls.put(callId, call);
        try {
            send(WorkerProtocol.OPEN_SPLIT, callId, arguments.array());
            return new ScanSource.Split(
                    call.join(), () -> send(WorkerProtocol.CLOSE_SPLIT, callId, WorkerProtocol.EMPTY));
        } catch (CompletionException e) {
            throw e.getCause() instanceof FreshetException failure ? failure : e;
        } finally {
            pendingCalls.remove(callId);
        }
    }

    private void send(int type, int callId, byte[] body) {
        try {
            WorkerProtocol.writeFrame(out, type, WorkerProtocol.prependCallId(callId, body));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
