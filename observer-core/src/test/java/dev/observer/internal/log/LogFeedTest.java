package dev.observer.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.Operation;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.ChangeLog.Part;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.AwaitableCounter;
import java.io.Reader;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LogFeedTest {

    private static final TableName TABLE = new TableName("main", "t");
    private static final Selection ALL = new Selection(
            List.of(new TableFilter(List.of(TablePattern.parse("test", "*")), List.of())),
            List.of(),
            List.of(),
            List.of());

    private final ListLog log = new ListLog();
    private final LogFeed feed = new LogFeed(log, new Bookmark(LogPosition.after(1, 0), ""), () -> ALL, 1);

    @Test
    void putsPartsTogetherAndEndsEachTransactionOnce() throws SQLException {
        log.commit(3);
        log.commit(1);
        assertThat(readAll()).containsExactly("1:row", "1:row", "1:last row", "2:last row");
    }

    @Test
    void aTransactionThatPruningOvertakesEndsInAGapAndNotInALastRow() throws SQLException {
        log.commit(4);
        log.commit(1);
        List<String> read = new ArrayList<>(describe(feed.next()));
        log.parts.removeIf(part -> part.transaction() == 1);
        log.prunedTo = 1;
        read.addAll(readAll());
        assertThat(read).containsExactly("1:row", "1:row", "1:gap [main.t]", "2:last row");
    }

    @Test
    void aMissingTransactionIsAGapInTheMiddleAndAtTheEnd() throws SQLException {
        IntStream.range(0, 3).forEach(i -> log.commit(1));
        log.parts.removeIf(part -> part.transaction() != 2);
        assertThat(readAll()).containsExactly("1:gap [main.t]", "2:last row", "3:gap [main.t]");
    }

    @Test
    void aDamagedPartIsAGap() throws SQLException {
        log.commit(1);
        log.commit(1);
        log.parts.set(0, new Part(1, 0, List.of(), Part.State.DAMAGED));
        assertThat(readAll()).containsExactly("1:gap [main.t]", "2:last row");
    }

    @Test
    void aGapNamesATableThatWentWithinIt() throws SQLException {
        feed.noteTables();
        log.commit(1);
        log.parts.clear();
        log.tables = List.of();
        assertThat(readAll()).containsExactly("1:gap [main.t]");
    }

    @Test
    void aRewoundLogGetsANewEpochEvenIfItHasGrownBackSince() throws SQLException {
        log.commit(1);
        readAll();
        log.parts.clear();
        log.head = 0;
        log.fingerprint = "after the restore";
        log.commit(1);
        log.commit(1);
        assertThat(readAll()).containsExactly("0:gap [main.t]");
        assertThat(log.epoch).isEqualTo(2);
    }

    private List<String> readAll() throws SQLException {
        List<String> read = new ArrayList<>();
        LogFeed.Page page;
        do {
            page = feed.next();
            read.addAll(describe(page));
        } while (!page.atEnd());
        return read;
    }

    private static List<String> describe(LogFeed.Page page) {
        return page.chunks().stream()
                .map(chunk -> chunk.transaction() + ":"
                        + (chunk.lastEntry() instanceof Entry.Gap gap
                                ? "gap " + gap.tables()
                                : chunk.last() ? "last row" : "row"))
                .toList();
    }

    /** A log with one row in each part, and two parts on each page. */
    private static final class ListLog implements ChangeLog {

        private final List<Part> parts = new ArrayList<>();
        private final HighWaterMark mark = new HighWaterMark(HighWaterMark.Mark.NONE, newest -> {});
        private List<TableName> tables = List.of(TABLE);
        private String fingerprint = "first";
        private long epoch = 1;
        private long prunedTo;
        private long head;

        void commit(int rows) {
            head++;
            Layout layout = Layout.of(TABLE, List.of("id"), List.of("id"), false);
            for (int i = 0; i < rows; i++) {
                Entry row = new Entry.Change(
                        2L * i, Instant.EPOCH, layout, Operation.INSERT, null, new Object[] {i}, null, Map.of());
                parts.add(new Part(head, i, List.of(row), i == rows - 1 ? Part.State.LAST : Part.State.MORE));
            }
        }

        @Override
        public Bounds bounds(long fingerprinted) {
            return new Bounds(epoch, prunedTo, head, fingerprint, new HighWaterMark.Mark(epoch, head, fingerprint));
        }

        @Override
        public Reader newReader() {
            return request -> new Page(
                    bounds(request.fingerprinted()),
                    parts.stream()
                            .filter(part -> part.transaction() > request.transaction()
                                    || (part.transaction() == request.transaction()
                                            && part.offset() > request.offset()))
                            .limit(2)
                            .toList());
        }

        @Override
        public Instant storedAt(long transaction) {
            return Instant.EPOCH;
        }

        @Override
        public List<TableName> tablesSince(long transaction) {
            return tables;
        }

        @Override
        public void renewEpoch(long outdated) {
            epoch = outdated + 1;
            head = 0;
            parts.clear();
        }

        @Override
        public String identity() {
            return "test";
        }

        @Override
        public AwaitableCounter commitSignal() {
            return new AwaitableCounter();
        }

        @Override
        public HighWaterMark highWaterMark() {
            return mark;
        }

        @Override
        public Naming naming() {
            return new Naming("main", true);
        }
    }
}
