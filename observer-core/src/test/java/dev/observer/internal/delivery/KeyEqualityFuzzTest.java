package dev.observer.internal.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.observer.internal.FuzzInput;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A key's text may look like an interval or a number, and must still equal what a collation finds equal to it. */
class KeyEqualityFuzzTest {

    static Stream<byte[]> keys() {
        return FuzzInput.seeds("1 year -1 day -00:00:00.5", "1 day", "9999999999 years", "[1.0, 2.50]", "Maß😀", " ");
    }

    @MethodSource("keys")
    @ParameterizedTest
    void caseAndPaddingDoNotTellKeysApart(byte[] bytes) {
        String key = new String(bytes, UTF_8);
        char[] capitals = key.toCharArray();
        for (int i = 0; i < capitals.length; i++) {
            capitals[i] = capitals[i] < 128 ? Character.toUpperCase(capitals[i]) : capitals[i];
        }

        assertThat(KeyEquality.coarse(key))
                .isEqualTo(KeyEquality.coarse(key + "  "))
                .isEqualTo(KeyEquality.coarse(new String(capitals)));
    }

    @Tag("fuzz")
    @MethodSource("keys")
    @FuzzTest(maxDuration = "45s")
    void fuzzCaseAndPaddingDoNotTellKeysApart(byte[] bytes) {
        caseAndPaddingDoNotTellKeysApart(bytes);
    }
}
