package dev.freshet.query.http;

import dev.freshet.model.error.FreshetException;
import dev.freshet.query.QuerySettings;
import dev.freshet.query.encoding.ArrowEncoder;
import dev.freshet.query.encoding.CsvEncoder;
import dev.freshet.query.encoding.JsonEncoder;
import dev.freshet.query.encoding.NdjsonEncoder;
import dev.freshet.query.encoding.ParquetEncoder;
import dev.freshet.query.encoding.ResultEncoder;
import dev.freshet.query.execution.QueryCancellation;
import dev.freshet.query.execution.ReadSummary;
import dev.freshet.query.execution.ResultSink;
import dev.freshet.query.execution.SendWindow;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import jakarta.ws.rs.core.Response;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * One query's HTTP response. Nothing is sent until a second chunk arrives, so that a short result has a Content-Length
 * and an early failure becomes a problem response.
 */
final class HttpResultSink implements ResultSink {
    private static final int MAX_CHUNKS_IN_FLIGHT = 8;

    private final HttpServerResponse response;
    private final ResponseFormat format;
    private final QuerySettings settings;
    private final SendWindow window = new SendWindow(MAX_CHUNKS_IN_FLIGHT);
    private final long startEpochMillis = System.currentTimeMillis();
    private volatile Map<String, String> headers = Map.of();
    private volatile Optional<ResultEncoder> encoder = Optional.empty();
    private volatile Buffer pending = Buffer.buffer();
    private volatile boolean hasSent;

    HttpResultSink(HttpServerResponse response, ResponseFormat format, QuerySettings settings) {
        this.response = response;
        this.format = format;
        this.settings = settings;
    }

    @Override
    public ResultTarget open(ReadSummary summary, QueryCancellation cancellation) {
        headers = createHeaders(summary);
        encoder = Optional.of(createEncoder(summary));
        pending = Buffer.buffer();
        return new ResultTarget(encoder.get(), chunk -> {
            if (pending.length() > 0) {
                sendPending(cancellation);
            }
            pending = Buffer.buffer(chunk);
        });
    }

    @Override
    public boolean hasSent() {
        return hasSent;
    }

    /** Returns a complete result of which nothing was sent. */
    Response toResponse() {
        Response.ResponseBuilder complete = Response.ok(pending.getBytes());
        headers.forEach(complete::header);
        return complete.build();
    }

    /** Ends a partly sent result. A failure resets the connection before the last chunk, which marks the body as incomplete. */
    void end(Optional<FreshetException> failure) {
        failure.ifPresentOrElse(
                cause -> {
                    response.write(
                            pending.copy().appendBytes(encoder.orElseThrow().createErrorMarker(cause)));
                    response.reset();
                },
                () -> response.end(pending));
    }

    private void sendPending(QueryCancellation cancellation) {
        window.acquire(cancellation, Optional.of(settings.stallTimeout()));
        if (!hasSent) {
            hasSent = true;
            response.setChunked(true).headers().addAll(headers);
        }
        response.write(pending).onComplete(written -> window.release());
    }

    private ResultEncoder createEncoder(ReadSummary summary) {
        return switch (format) {
            case JSON -> new JsonEncoder(ResponseTrailer.of(summary, startEpochMillis));
            case NDJSON -> new NdjsonEncoder();
            case CSV -> new CsvEncoder(CsvEncoder.FormulaPolicy.KEPT);
            case SPREADSHEET_CSV -> new CsvEncoder(CsvEncoder.FormulaPolicy.ESCAPED);
            case ARROW -> new ArrowEncoder();
            case PARQUET -> new ParquetEncoder(settings.maxParquetSize().asLongValue());
        };
    }

    private Map<String, String> createHeaders(ReadSummary summary) {
        Map<String, String> created = new HashMap<>(Map.of("Content-Type", format.getContentType()));
        if (summary.versions().size() == 1) {
            summary.versions().values().forEach(version -> created.put("Freshet-Version", version.toString()));
        }
        summary.edge().ifPresent(edge -> created.put("Freshet-Edge", edge.toString()));
        summary.counts().ifPresent(counts -> {
            created.put("Freshet-Objects-Read", Integer.toString(counts.objectsRead()));
            created.put("Freshet-Objects-Total", Integer.toString(counts.objectsTotal()));
        });
        return created;
    }
}
