package dev.observer.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.internal.schema.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;

class TopicNamesTest {

    @Test
    void theSpellingOfADigestNeverChanges() {
        assertThat(new TopicNames("p", List::of, List::of).of(new TableName("main", "städte")))
                .isEqualTo("p.main.st_dte-e0003f52");
    }

    @Test
    void ofTwoNamesThatCollideTheOneThatHasItsTopicKeepsIt() {
        TopicNames topics = new TopicNames("p", () -> List.of("p.a.b_c"), List::of);

        assertThat(topics.of(new TableName("a_b", "c"))).matches("p.a_b.c-[0-9a-f]{8}");
        assertThat(topics.of(new TableName("a", "b_c"))).isEqualTo("p.a.b_c");
    }

    @Test
    void dotsAndLengthMergeNoTables() {
        List<TableName> tables = List.of(
                new TableName("a.b", "c"),
                new TableName("a", "b.c"),
                new TableName("a", "x".repeat(300)),
                new TableName("a", "x".repeat(301)));

        assertThat(tables.stream().map(new TopicNames("p", List::of, () -> tables)::of))
                .doesNotHaveDuplicates()
                .allMatch(topic -> topic.length() <= 249)
                .contains("p.a.b.c");
    }
}
