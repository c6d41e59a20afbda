package dev.freshet.query.http;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import io.vertx.ext.web.MIMEHeader;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The formats of a query response, in order of preference for a client that accepts any. */
enum ResponseFormat {
    JSON(ResponseFormat.JSON_TYPE),
    NDJSON(ResponseFormat.NDJSON_TYPE),
    CSV(ResponseFormat.CSV_TYPE),
    SPREADSHEET_CSV(ResponseFormat.CSV_TYPE),
    ARROW(ResponseFormat.ARROW_TYPE),
    PARQUET(ResponseFormat.PARQUET_TYPE);

    static final String JSON_TYPE = "application/json";
    static final String NDJSON_TYPE = "application/x-ndjson";
    static final String CSV_TYPE = "text/csv";
    static final String ARROW_TYPE = "application/vnd.apache.arrow.stream";
    static final String PARQUET_TYPE = "application/vnd.apache.parquet";

    private final String mediaType;

    ResponseFormat(String mediaType) {
        this.mediaType = mediaType;
    }

    /** Selects the format for the entries of an Accept header, which are sorted by descending weight. */
    static ResponseFormat negotiate(List<MIMEHeader> accept) {
        if (accept.isEmpty()) {
            return JSON;
        }
        return accept.stream()
                .filter(accepted -> accepted.weight() > 0)
                .flatMap(accepted -> Stream.of(values())
                        .filter(format -> format.matches(accepted))
                        .map(format -> format == CSV ? selectCsvFormat(accepted) : format))
                .findFirst()
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.NOT_ACCEPTABLE,
                        "Accept one of "
                                + Stream.of(values())
                                        .map(format -> format.mediaType)
                                        .distinct()
                                        .collect(Collectors.joining(", "))
                                + "."));
    }

    String getContentType() {
        return mediaType.equals(CSV_TYPE) ? CSV_TYPE + "; charset=utf-8; header=present" : mediaType;
    }

    private boolean matches(MIMEHeader accepted) {
        String type = accepted.value().strip().toLowerCase(Locale.ROOT);
        return type.equals("*/*") || type.equals(mediaType) || type.equals(mediaType.replaceFirst("/.*", "/*"));
    }

    /** Rejects an unknown {@code escape} parameter, so that a typo does not select the unescaped format. */
    private static ResponseFormat selectCsvFormat(MIMEHeader accepted) {
        String escape = accepted.parameter("escape");
        if (escape != null && !escape.equals("formulas")) {
            throw new FreshetException(ErrorCode.NOT_ACCEPTABLE, "Write text/csv or text/csv;escape=formulas.");
        }
        return escape == null ? CSV : SPREADSHEET_CSV;
    }
}
