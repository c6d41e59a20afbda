package dev.freshet.service.kafka;

import dev.freshet.bus.ShardAssigner;
import dev.freshet.service.health.ReadinessGate;
import dev.freshet.service.settings.KafkaSettings;
import io.quarkus.arc.DefaultBean;
import io.smallrye.common.annotation.Identifier;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Assigns shards through Kafka's consumer groups: a replica owns the keys that hash to its assigned partitions. */
@Singleton
@DefaultBean
final class KafkaShardAssigner implements ShardAssigner {
    private final Map<String, Object> connection;
    private final List<GroupMember> members = new CopyOnWriteArrayList<>();

    private final KafkaSettings settings;
    private final WarehouseIdentity identity;
    private final Provider<KafkaConnection> link;
    private final ReadinessGate readiness;

    KafkaShardAssigner(
            @Identifier("default-kafka-broker") Map<String, Object> connection,
            KafkaSettings settings,
            WarehouseIdentity identity,
            Provider<KafkaConnection> link,
            ReadinessGate readiness) {
        this.settings = settings;
        this.identity = identity;
        this.link = link;
        this.readiness = readiness;
        this.connection = connection;
    }

    @Override
    public ShardAssignment joinGroup(Group group, Runnable onChange) {
        KafkaConnection kafka = link.get();
        GroupMember member = new GroupMember(
                connection,
                TopicAdmin.getSharesTopic(settings),
                identity.getGroupId(group),
                () -> identity.getClientId(group),
                () -> kafka.getError().isEmpty(),
                readiness,
                onChange);
        members.add(member);
        member.start();
        return member;
    }

    /** Leaving reassigns the shards immediately; a replica that crashes keeps them until its session times out. */
    @PreDestroy
    void leaveGroups() {
        members.forEach(GroupMember::leaveGroup);
    }
}
