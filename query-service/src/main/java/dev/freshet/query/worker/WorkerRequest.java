package dev.freshet.query.worker;

import dev.freshet.analyzer.request.UserQuery;
import dev.freshet.query.encoding.ResultEncoder;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A validated query, with all that it reads.
 *
 * @param views the query behind each table name
 * @param setupStatements run after the tables and views exist
 * @param storedRowCount the rows in the objects that it reads
 * @param explainHeader the lines that EXPLAIN shows before the engine's plan
 */
public record WorkerRequest(
        List<InlineTable> tables,
        Map<String, String> views,
        List<String> setupStatements,
        String sql,
        List<@Nullable Object> parameters,
        long storedRowCount,
        UserQuery.ExplainMode mode,
        List<String> explainHeader,
        ZoneId zone,
        ResultEncoder encoder)
        implements Serializable {}
