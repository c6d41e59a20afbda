package dev.freshet.service.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.CommitNotification;
import dev.freshet.bus.message.CommitNotification.SignedCommit;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.store.format.Json;
import dev.freshet.store.object.FileSystemStore;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommitSignerTest {
    private static final Commit COMMIT = createCommit("writer");

    @TempDir
    Path directory;

    @Test
    void decodesNotificationWithoutCommit() {
        byte[] notification = "{\"tableId\":\"t\",\"version\":7}".getBytes(StandardCharsets.UTF_8);

        assertThat(Json.decode(notification, CommitNotification.class))
                .isEqualTo(new CommitNotification("t", 7, Optional.empty()));
    }

    @Test
    void verifiesCommitSignedByAnotherProcess() {
        SignedCommit signed =
                createSigner("store", "here").signCommit("polls", COMMIT).orElseThrow();

        assertThat(createSigner("store", "here").verifyCommit("polls", signed)).contains(COMMIT);
    }

    @Test
    void rejectsAlteredCommitAndOtherTableStoreOrLocation() {
        CommitSigner signer = createSigner("store", "here");
        SignedCommit signed = signer.signCommit("polls", COMMIT).orElseThrow();

        assertThat(signer.verifyCommit("polls", new SignedCommit(signed.json().replace('7', '8'), signed.signature())))
                .isEmpty();
        assertThat(signer.verifyCommit("hourly", signed)).isEmpty();
        assertThat(createSigner("other", "here").verifyCommit("polls", signed)).isEmpty();
        assertThat(createSigner("store", "copied").verifyCommit("polls", signed))
                .isEmpty();
    }

    @Test
    void doesNotSignOversizedCommit() {
        assertThat(createSigner("store", "here").signCommit("polls", createCommit("w".repeat(100_000))))
                .isEmpty();
    }

    private CommitSigner createSigner(String store, String location) {
        return new CommitSigner(new FileSystemStore(directory.resolve(store)), location);
    }

    private static Commit createCommit(String writer) {
        return new Commit(
                7, writer, Instant.EPOCH, Commit.Kind.CLEANUP, List.of(new Change.Fence(3)), Optional.empty());
    }
}
