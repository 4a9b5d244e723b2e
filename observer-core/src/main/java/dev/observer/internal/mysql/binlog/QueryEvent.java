package dev.observer.internal.mysql.binlog;

import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.value.Bytes;
import dev.observer.internal.mysql.value.CharacterSet;
import dev.observer.internal.sql.Syntax;
import java.util.EnumSet;
import java.util.Set;
import org.springframework.util.Assert;

/**
 * A statement that the log has as text.
 *
 * @param schema the session's default database, or empty
 */
public record QueryEvent(String schema, String sql, Set<Syntax> syntax) {

    private static final long ANSI_QUOTES = 1L << 2;
    private static final long NO_BACKSLASH_ESCAPES = 1L << 20;

    /** What LOAD DATA has before the session's settings. */
    private static final int LOAD_FIELDS = 13;

    public static QueryEvent of(BinlogEvent event, Collations collations) {
        Assert.isTrue(event.whole(), "cut short");
        Bytes in = event.bytes().skip(8);
        int schemaLength = in.u8();
        int settingsLength = in.skip(2).u16();
        Bytes settings = in.skip(event.isLoad() ? LOAD_FIELDS : 0).slice(settingsLength);
        String schema = in.utf8(schemaLength);
        Bytes text = event.type() == BinlogEvent.COMPRESSED_QUERY ? BinlogEvent.inflate(in.skip(1)) : in.skip(1);
        long mode = 0;
        CharacterSet charset = CharacterSet.UTF8;
        // The settings that matter come first, and those that follow have lengths that cannot be known.
        for (boolean known = true; known && settings.hasMore(); ) {
            switch (settings.u8()) {
                case 0, 3 -> settings.skip(4);
                case 1 -> mode = settings.unsigned(8);
                case 6 -> settings.skip(settings.u8());
                case 4 -> charset = collations.orUtf8(settings.slice(6).u16());
                default -> known = false;
            }
        }
        return new QueryEvent(schema, charset.read(text, text.remaining()), syntax(mode));
    }

    private static Set<Syntax> syntax(long mode) {
        if ((mode & (ANSI_QUOTES | NO_BACKSLASH_ESCAPES)) == 0) {
            return MysqlSyntax.SYNTAX;
        }
        Set<Syntax> syntax = EnumSet.copyOf(MysqlSyntax.SYNTAX);
        syntax.remove(Syntax.DOUBLE_QUOTED_STRINGS);
        if ((mode & NO_BACKSLASH_ESCAPES) != 0) {
            syntax.remove(Syntax.BACKSLASH_ESCAPES);
        }
        return syntax;
    }
}
