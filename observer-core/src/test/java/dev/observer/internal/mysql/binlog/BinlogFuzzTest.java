package dev.observer.internal.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.observer.internal.entry.Fields;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Any bytes must be refused with a RuntimeException, which the relay makes a gap, or else give values that the log can store.
 * The tests run seeded inputs, and {@code .ci/fuzz} has Jazzer look for more.
 */
class BinlogFuzzTest {

    private static final Collations COLLATIONS = new Collations(Map.of(8, "latin1", 45, "utf8mb4", 63, "binary"));

    /** The length of a table map, that map, and a row: INT, DECIMAL(4, 2), VARCHAR(9), JSON and TIME(1). */
    private static final byte[] ROW = HexFormat.of()
            .parseHex("2e" + "0100000000000000" + "016400" + "017400" + "0503f60ff513" + "06040209000401" + "1f"
                    + "010100" + "020108" + "040a01610162016301640165"
                    + "0100000000000000" + "051f" + "00" + "07000000" + "8132" + "0178" + "080000000201000700040100"
                    + "80100132");

    static Stream<byte[]> seeds() {
        Random random = new Random(20261227);
        return Stream.concat(
                Stream.of(ROW),
                Stream.generate(() -> {
                            byte[] changed = ROW.clone();
                            changed[random.nextInt(changed.length)] = (byte) random.nextInt();
                            return changed;
                        })
                        .limit(200));
    }

    private static List<Object> decode(byte[] bytes) {
        int end = 1 + (bytes[0] & 0xff);
        TableMap map =
                TableMap.of(new BinlogEvent(19, 0, 0, Arrays.copyOfRange(bytes, 1, end), true), COLLATIONS, false);
        List<Object> values = new ArrayList<>();
        RowsEvent.of(new BinlogEvent(23, 0, 0, Arrays.copyOfRange(bytes, end, bytes.length), true))
                .read(map, new BitSet(), (before, after) -> values.addAll(Arrays.asList(after)));
        return values;
    }

    @Test
    void theSeedIsARow() {
        assertThat(decode(ROW)).hasToString("[7, 1.50, x, [true], PT1H1.5S]");
    }

    @MethodSource("seeds")
    @ParameterizedTest
    void rowsAreRefusedOrCanBeStored(byte[] bytes) {
        List<Object> values;
        try {
            values = decode(bytes);
        } catch (RuntimeException refused) {
            return;
        }
        List<Object> present = values.stream().filter(Objects::nonNull).toList();
        assertThat(Fields.decode(Fields.encode(List.of(present)))
                        .list(0, Object.class)
                        .toArray())
                .isEqualTo(present.toArray());
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzRowsAreRefusedOrCanBeStored(byte[] bytes) throws Exception {
        rowsAreRefusedOrCanBeStored(bytes);
    }
}
