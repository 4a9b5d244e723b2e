package dev.observer.internal.sqlite.change;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.observer.internal.FuzzInput;
import dev.observer.internal.selection.ExcludedColumn;
import dev.observer.internal.sqlite.change.ExclusionFile.Content;
import dev.observer.internal.sqlite.change.ExclusionFile.Outline;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The file of excluded columns gives back any names. */
class ExclusionFileFuzzTest {

    @TempDir
    Path folder;

    static Stream<byte[]> names() {
        return FuzzInput.seeds("users.password\0users\0secret\0\"a b\"");
    }

    @MethodSource("names")
    @ParameterizedTest
    void excludedColumnsAreReadBack(byte[] bytes) {
        List<String> names = FuzzInput.texts(bytes, 4);
        Content content = new Content(
                Set.of(names.get(0)),
                Map.of(names.get(1), Set.of(new ExcludedColumn(names.get(2), names.get(0)))),
                List.of(new Outline(names.get(1), bytes.length, 1, names.subList(2, 4))));
        ExclusionFile file = new ExclusionFile(folder.resolve("shop.db").toString(), "observer");

        file.write(content);

        assertThat(file.read()).isEqualTo(content);
    }

    @Tag("fuzz")
    @MethodSource("names")
    @FuzzTest(maxDuration = "45s")
    void fuzzExcludedColumnsAreReadBack(byte[] bytes) {
        excludedColumnsAreReadBack(bytes);
    }
}
