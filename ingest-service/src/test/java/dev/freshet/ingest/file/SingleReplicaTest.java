package dev.freshet.ingest.file;

import dev.freshet.landing.ProgramRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a replica of its own. */
abstract class SingleReplicaTest {
    @TempDir
    Path home;

    TestReplica replica;

    @BeforeEach
    void startReplica() throws IOException {
        replica = new TestReplica(home);
    }

    @AfterEach
    void stopReplica() {
        replica.close();
    }

    void restartReplica(ProgramRegistry programs) throws IOException {
        replica.close();
        replica = new TestReplica(home, programs, UnaryOperator.identity());
    }
}
