package dev.freshet.service.kafka;

import com.google.common.base.Suppliers;
import dev.freshet.bus.ShardAssigner;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.service.settings.KafkaSettings;
import dev.freshet.service.settings.WarehouseSettings;
import dev.freshet.store.Warehouse;
import dev.freshet.store.object.S3Location;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/**
 * Detects a second warehouse under the same {@code freshet.kafka.prefix}. Every group member's client id names its
 * warehouse, so the members that Kafka lists show who uses the prefix at present.
 */
@Singleton
final class WarehouseIdentity {
    private static final String CLIENT_ID_PREFIX = "warehouse-";

    private final String prefix;
    private final Supplier<String> id;

    WarehouseIdentity(Warehouse warehouse, WarehouseSettings warehouseSettings, KafkaSettings settings) {
        this.prefix = settings.prefix();
        if (!prefix.matches("[\\w.-]{1,200}")) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "freshet.kafka.prefix may hold only letters, digits, '.', '_' and '-', and is '" + prefix + "'.");
        }
        // Services may mount one directory at different paths, so only an S3 location tells a store from its copy.
        String location = warehouseSettings
                .store()
                .flatMap(S3Location::parse)
                .map(S3Location::toString)
                .orElse("");
        this.id = Suppliers.memoize(() -> new CommitSigner(warehouse.getStore(), location).getWarehouseId());
    }

    String getGroupId(ShardAssigner.Group group) {
        return prefix + "." + group.name().toLowerCase(Locale.ROOT);
    }

    String getClientId(ShardAssigner.Group group) {
        return getOwnClientIdPrefix() + group.name().toLowerCase(Locale.ROOT);
    }

    /** Describes the conflict, if a member of one of the groups belongs to another warehouse. */
    Optional<String> findConflict(Admin admin) throws ExecutionException, InterruptedException {
        List<String> groupIds =
                Stream.of(ShardAssigner.Group.values()).map(this::getGroupId).toList();
        for (var described :
                admin.describeConsumerGroups(groupIds).describedGroups().entrySet()) {
            try {
                for (MemberDescription member : described.getValue().get().members()) {
                    if (member.clientId().startsWith(CLIENT_ID_PREFIX)
                            && !member.clientId().startsWith(getOwnClientIdPrefix())) {
                        return Optional.of("Another warehouse uses the Kafka group '" + described.getKey() + "', from "
                                + member.host()
                                + ". Give each warehouse on one Kafka cluster its own freshet.kafka.prefix.");
                    }
                }
            } catch (ExecutionException e) {
                // A service may be authorised for its own group only.
                if (!(e.getCause() instanceof GroupIdNotFoundException
                        || e.getCause() instanceof GroupAuthorizationException)) {
                    throw e;
                }
            }
        }
        return Optional.empty();
    }

    private String getOwnClientIdPrefix() {
        return CLIENT_ID_PREFIX + id.get() + "-";
    }
}
