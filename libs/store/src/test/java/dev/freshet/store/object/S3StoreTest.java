package dev.freshet.store.object;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.testkit.Minio;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class S3StoreTest extends ObjectStoreContract {
    private static Minio minio;
    private static S3Client client;

    @BeforeAll
    static void startMinio() {
        minio = Minio.start();
        client = S3Client.connect(minio.endpoint(), Minio.REGION, Minio.ACCESS_KEY, Minio.SECRET_KEY);
    }

    @AfterAll
    static void stopMinio() throws Exception {
        if (minio != null) {
            client.close();
            minio.close();
        }
    }

    @Override
    ObjectStore createEmptyStore() {
        return new S3Store(
                client,
                S3Location.parse("s3://contract/" + UUID.randomUUID() + "/a b").orElseThrow());
    }

    @Test
    void failsWhenServerIsDown() {
        ObjectStore store = createEmptyStore();
        minio.process().kill();
        try {
            assertThatThrownBy(() -> store.read("format.json")).isInstanceOf(StoreException.class);
            assertThatThrownBy(() -> store.list("tables/")).isInstanceOf(StoreException.class);
        } finally {
            minio.restart();
        }
    }
}
