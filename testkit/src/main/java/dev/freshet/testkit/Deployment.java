package dev.freshet.testkit;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;

/** A running warehouse, as its users reach it. */
public interface Deployment extends AutoCloseable {
    ApiClient api();

    /** The landing root. */
    Path getLandingDirectory();

    /** The broker's address. */
    String getKafkaAddress();

    /** Adds a table or changes one. */
    Deployment define(String table, String yaml);

    @Override
    void close();

    /** Writes a file to the landing area atomically. */
    default void land(String path, byte[] content) {
        Path target = getLandingDirectory().resolve(path);
        Unchecked.call(() -> {
            Path staged =
                    Files.write(Files.createTempFile(getLandingDirectory().getParent(), "landing", null), content);
            Files.createDirectories(target.getParent());
            return Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
        });
    }

    default void land(String path, String content) {
        land(path, content.getBytes(StandardCharsets.UTF_8));
    }

    /** Waits until every table shows the definitions and the files that have landed. */
    default void sync() {
        api().post("/v1/sync?timeout=300s", "{}").requireSuccess();
    }

    default JsonNode query(String sql) {
        return api().post("/v1/query", Map.of("sql", sql)).requireSuccess().json();
    }

    /** Integers are returned as {@code Long}, other numbers as {@code Double}, and times as text. */
    default List<List<Object>> queryRows(String sql) {
        return Unchecked.call(() -> ApiClient.JSON
                .readerFor(new TypeReference<List<List<Object>>>() {})
                .with(DeserializationFeature.USE_LONG_FOR_INTS)
                .readValue(query(sql).get("rows").toString()));
    }

    /** The query's only row. */
    default List<Object> queryRow(String sql) {
        List<List<Object>> rows = queryRows(sql);
        if (rows.size() != 1) {
            throw new AssertionError(sql + " returned " + rows.size() + " rows: " + rows);
        }
        return rows.get(0);
    }

    default JsonNode getTableStatus(String name) {
        return api().get("/v1/tables/" + name).requireSuccess().json();
    }
}
