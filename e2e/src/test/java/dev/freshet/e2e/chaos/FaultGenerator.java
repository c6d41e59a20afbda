package dev.freshet.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.e2e.chaos.Fault.Effect;
import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Cluster;
import dev.freshet.testkit.Cluster.Replica;
import dev.freshet.testkit.Cluster.Service;
import dev.freshet.testkit.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Generates faults for a cluster of two machines, each of which runs one replica of every service. */
final class FaultGenerator {
    private static final Duration REJECTED_SKEW = Duration.ofMinutes(-20);
    private static final int DROPPED_RESPONSE_COUNT = 4;

    private final Cluster cluster;
    private final StoreProxy store;
    private final Clocks clocks;
    private final Random random;
    private final List<Supplier<Fault>> pendingFaults = new ArrayList<>();

    /** The first round has every kind once. */
    FaultGenerator(Cluster cluster, StoreProxy store, Clocks clocks, Random random) {
        this.cluster = cluster;
        this.store = store;
        this.clocks = clocks;
        this.random = random;
        enqueueShuffled(Stream.concat(listRestartFaults(this::killOneOfEach), listOnlineFaults()));
    }

    /** From one to {@code max} faults that can be concurrent. Call it while the cluster is healthy. */
    List<Fault> nextFaults(int max) {
        if (pendingFaults.isEmpty()) {
            // Restarts take most of a long run's time.
            enqueueShuffled(Stream.concat(
                    listRestartFaults(this::killOne), Stream.concat(listOnlineFaults(), listOnlineFaults())));
        }
        List<Fault> chosen = new ArrayList<>();
        Set<Object> taken = new HashSet<>();
        for (var kinds = pendingFaults.iterator(); kinds.hasNext() && chosen.size() < max; ) {
            Fault fault = kinds.next().get();
            if (Collections.disjoint(taken, fault.targets())) {
                taken.addAll(fault.targets());
                chosen.add(fault);
                kinds.remove();
            }
        }
        return chosen;
    }

    private void enqueueShuffled(Stream<Supplier<Fault>> kinds) {
        kinds.forEach(pendingFaults::add);
        Collections.shuffle(pendingFaults, random);
    }

    private Stream<Supplier<Fault>> listRestartFaults(Supplier<Fault> kill) {
        return Stream.of(
                kill,
                () -> createProcessFault(
                        "SIGTERM", List.of(chooseReplica()), ChildProcess::stop, ChildProcess::restart),
                () -> createOutage(
                        "broker restart", Effect.OUTAGE, cluster.broker().process(), cluster.broker()::restart),
                () -> createOutage(
                        "broker wiped", Effect.EVENT_LOSS, cluster.broker().process(), cluster.broker()::wipe),
                () -> createOutage(
                        "MinIO restart", Effect.OUTAGE, cluster.minio().process(), cluster.minio()::restart));
    }

    private Stream<Supplier<Fault>> listOnlineFaults() {
        return Stream.of(
                () -> suspendReplica("SIGSTOP", chooseReplica()),
                this::suspendLeader,
                this::fillDisk,
                this::dropResponses,
                this::delayStore,
                this::stepClock,
                this::skewClockUntilRejected);
    }

    private static Fault createProcessFault(
            String name, List<Replica> replicas, Consumer<ChildProcess> inject, Consumer<ChildProcess> repair) {
        Set<Object> targets = new HashSet<>(replicas);
        replicas.forEach(replica -> targets.add(replica.service()));
        return new Fault(
                name + " of " + (replicas.size() == 1 ? replicas.get(0).service() : "one of each service"),
                targets,
                Effect.SURVIVABLE,
                () -> replicas.forEach(replica -> inject.accept(replica.process())),
                () -> replicas.forEach(replica -> repair.accept(replica.process())));
    }

    private Fault killOne() {
        return createProcessFault("kill -9", List.of(chooseReplica()), ChildProcess::kill, ChildProcess::restart);
    }

    private Fault killOneOfEach() {
        return createProcessFault(
                "kill -9", getMachineReplicas(random.nextInt(2)), ChildProcess::kill, ChildProcess::restart);
    }

    private static Fault suspendReplica(String name, Replica replica) {
        return createProcessFault(
                name, List.of(replica), process -> process.sendSignal("STOP"), process -> process.sendSignal("CONT"));
    }

    /** Suspends the leader until the standby has taken over; after resuming, both act as leaders for a time. */
    private Fault suspendLeader() {
        List<Replica> leaders = new ArrayList<>();
        Await.until("one scheduler led", ChaosIT.TIMEOUT, () -> {
            leaders.clear();
            cluster.getReplicas(Service.SCHEDULER).stream()
                    .filter(replica -> replica.api().get("/q/metrics").text().contains("\nfreshet_scheduler_leader 1"))
                    .forEach(leaders::add);
            return leaders.size() == 1;
        });
        return suspendReplica("two leaders", leaders.get(0));
    }

    /** No replica of a service can write to any file, so its cache and scratch directories behave as on a full disk. */
    private Fault fillDisk() {
        Service service = chooseReplica().service();
        return new Fault(
                "full disk of " + service,
                Set.of(service),
                Effect.OUTAGE,
                () -> limitFileSize(service, "0"),
                () -> limitFileSize(service, "unlimited"));
    }

    private void limitFileSize(Service service, String bytes) {
        for (Replica replica : cluster.getReplicas(service)) {
            try {
                Process prlimit = new ProcessBuilder(
                                Tools.require("prlimit").toString(),
                                "--pid=" + replica.process().pid(),
                                "--fsize=" + bytes + ":")
                        .start();
                assertThat(prlimit.onExit().join().exitValue()).isZero();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static Fault createOutage(String name, Effect effect, ChildProcess server, Runnable repair) {
        return new Fault(name, Set.of(server), effect, server::kill, repair);
    }

    private Fault dropResponses() {
        return new Fault(
                "lost replies",
                Set.of("replies"),
                Effect.SURVIVABLE,
                () -> store.dropResponses(DROPPED_RESPONSE_COUNT),
                () -> {
                    assertThat(store.getPendingDropCount()).isLessThan(DROPPED_RESPONSE_COUNT);
                    store.dropResponses(0);
                });
    }

    private Fault delayStore() {
        return new Fault(
                "slow store",
                Set.of("latency"),
                Effect.SURVIVABLE,
                () -> store.delayRequests(Duration.ofMillis(40)),
                () -> store.delayRequests(Duration.ZERO));
    }

    /** A clock is set ahead by minutes, or back by less than would get its processes restarted, and stays so. */
    private Fault stepClock() {
        int machine = random.nextInt(2);
        long now = clocks.getOffset(machine).toSeconds();
        long max = Clocks.MAX_ACCEPTED_SKEW.toSeconds();
        long step = random.nextBoolean() || now - 10 < -max
                ? random.nextLong((max - now) / 4 + 1)
                : -1 - random.nextInt(10);
        return new Fault(
                "clock stepped by " + step + " s",
                Set.of(clocks),
                Effect.SURVIVABLE,
                () -> clocks.setOffset(machine, Duration.ofSeconds(now + step)),
                () -> {});
    }

    /** Steps a clock back until the store rejects it. Its processes must fail readiness and liveness. */
    private Fault skewClockUntilRejected() {
        int machine = random.nextInt(2);
        Duration before = clocks.getOffset(machine);
        ApiClient queryApi = cluster.getReplicas(Service.QUERY).get(machine).api();
        return new Fault(
                "refused clock",
                Set.of(clocks, Service.QUERY, cluster.minio().process()),
                Effect.OUTAGE,
                () -> clocks.setOffset(machine, REJECTED_SKEW),
                () -> {
                    Await.until(
                            "the clock was reported",
                            ChaosIT.TIMEOUT,
                            () -> !queryApi.isReady() && !queryApi.respondsOk("/q/health/live"));
                    clocks.setOffset(machine, before);
                });
    }

    private List<Replica> getMachineReplicas(int number) {
        return Stream.of(Service.values())
                .map(service -> cluster.getReplicas(service).get(number))
                .toList();
    }

    private Replica chooseReplica() {
        return getMachineReplicas(random.nextInt(2)).get(random.nextInt(Service.values().length));
    }
}
