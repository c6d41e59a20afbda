package dev.freshet.landing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContentHashTest {
    @Test
    void concatenatedHashesEqualHashOfWholeContent(@TempDir Path directory) throws IOException {
        Random random = new Random(1);
        byte[] content = new byte[200_000];
        random.nextBytes(content);
        Path file = Files.write(directory.resolve("content"), content);
        for (int trial = 0; trial < 50; trial++) {
            int end = random.nextInt(content.length + 1);
            int split = trial == 0 ? end : random.nextInt(end + 1);

            assertThat(ContentHash.read(file, 0, split).concat(ContentHash.read(file, split, end)))
                    .isEqualTo(ContentHash.of(content, end));
        }
    }

    /** Stored records hold this hash, so it must not change. The values are the published check values of both CRCs. */
    @Test
    void hashesAsCrc32FollowedByCrc32c() {
        assertThat(ContentHash.of("123456789".getBytes(StandardCharsets.US_ASCII), 9)
                        .hash())
                .isEqualTo("cbf43926e3069283");
    }
}
