package dev.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class FifoMapTest {
    @Test
    void evictsOldestInsertionRegardlessOfAccess() {
        Map<String, Integer> map = new FifoMap<>(2);
        map.put("a", 1);
        map.put("b", 2);
        map.put("a", 3);
        map.put("c", 4);
        assertThat(map.keySet()).containsExactly("b", "c");
    }
}
