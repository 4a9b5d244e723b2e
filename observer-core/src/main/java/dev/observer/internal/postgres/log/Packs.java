package dev.observer.internal.postgres.log;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Takes apart an entry that holds several rows of one statement, as {@code pack.sql} writes it. */
final class Packs {

    private Packs() {}

    /** An entry for each row. The last has the pack's ordinal. A malformed pack gives an {@link IllegalArgumentException}. */
    static List<LogRow> rows(LogRow pack) {
        List<String> before = split(pack.oldText());
        List<String> after = split(pack.newText());
        int count = Math.max(before.size(), after.size());
        Assert.isTrue(
                count > 0 && (before.isEmpty() || after.isEmpty() || before.size() == after.size()),
                "rows are missing");
        String kind = pack.kind().toUpperCase(Locale.ROOT);
        List<LogRow> rows = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            rows.add(new LogRow(
                    pack.position(),
                    pack.xid(),
                    null,
                    pack.seq() - (count - 1 - i),
                    pack.micros(),
                    pack.layout(),
                    kind,
                    pack.shape(),
                    pack.columnOrder(),
                    before.isEmpty() ? null : before.get(i),
                    after.isEmpty() ? null : after.get(i),
                    pack.context(),
                    null,
                    null));
        }
        return rows;
    }

    /** A field with a parenthesis is quoted, and a quote within it is doubled. */
    private static List<String> split(@Nullable String texts) {
        if (texts == null) {
            return List.of();
        }
        List<String> rows = new ArrayList<>();
        boolean quoted = false;
        int start = 0;
        for (int at = 0; at < texts.length(); at++) {
            char c = texts.charAt(at);
            if (c == '"') {
                quoted = !quoted;
            } else if (c == ')' && !quoted) {
                rows.add(texts.substring(start, at + 1));
                start = at + 1;
            }
        }
        Assert.isTrue(start == texts.length(), "the pack ends within a row");
        return rows;
    }
}
