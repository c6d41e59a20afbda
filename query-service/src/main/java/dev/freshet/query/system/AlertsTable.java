package dev.freshet.query.system;

import dev.freshet.model.alert.Alert;
import dev.freshet.store.log.StoredAlerts;
import java.util.Optional;

/** {@code system.alerts}: the raised and the recently cleared alerts. */
public final class AlertsTable {
    private AlertsTable() {}

    public static SystemTable create(StoredAlerts alerts) {
        return new InMemorySystemTable<Alert>("system.alerts", (snapshot, filter) -> alerts.read().stream())
                .withColumn(
                        SystemTable.TABLE_NAME,
                        "VARCHAR",
                        alert -> Optional.of(alert.condition().table()).filter(table -> !table.isEmpty()))
                .withColumn("kind", "VARCHAR", alert -> alert.condition().kind())
                .withColumn("subject", "VARCHAR", alert -> alert.condition().subject())
                .withColumn("state", "VARCHAR", Alert::getState)
                .withColumn("message", "VARCHAR", alert -> alert.condition().message())
                .withColumn("raised_at", "TIMESTAMP", Alert::raisedAt)
                .withColumn("cleared_at", "TIMESTAMP", Alert::clearedAt);
    }
}
