package dev.observer.internal.sql;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Splits SQL text into statements where the database would. It remembers recent texts, and is thread-safe. */
public final class Splitter {

    /** In characters. What is known of a text takes a few times as much again. */
    private static final int CACHE_SIZE = 1 << 21;

    /** What the shortest text counts for, which bounds their number. */
    private static final int LEAST_SIZE = 1024;

    /** A longer text is more likely a script or a dump than one that comes again, and would push all others out. */
    private static final int LONGEST_CACHED = CACHE_SIZE / 8;

    private final Set<Syntax> syntax;
    private final Map<String, List<SqlStatement>> cache = new ConcurrentHashMap<>();

    private final AtomicInteger cachedSize = new AtomicInteger();

    public Splitter(Set<Syntax> syntax) {
        this.syntax = EnumSet.copyOf(syntax);
    }

    /** The statements in order. A piece of nothing but white space is left out; one with a comment is kept. */
    public List<SqlStatement> split(String sql) {
        List<SqlStatement> statements = cache.get(sql);
        if (statements == null) {
            statements = lex(sql);
            if (sql.length() <= LONGEST_CACHED) {
                int size = Math.max(LEAST_SIZE, sql.length());
                if (cachedSize.addAndGet(size) > CACHE_SIZE) {
                    cachedSize.set(size);
                    cache.clear();
                }
                cache.put(sql, statements);
            }
        }
        return statements;
    }

    private List<SqlStatement> lex(String sql) {
        if (sql.indexOf(';') < 0) {
            return sql.isBlank() ? List.of() : List.of(new SqlStatement(sql, syntax));
        }
        List<SqlStatement> statements = new ArrayList<>();
        Lexer lexer = new Lexer(sql, syntax);
        int from = 0;
        while (from < sql.length()) {
            lexer.next();
            moveToEnd(lexer);
            String text = sql.substring(from, lexer.start());
            if (!text.isBlank()) {
                statements.add(new SqlStatement(text, syntax));
            }
            from = lexer.end();
        }
        return List.copyOf(statements);
    }

    /** From a statement's first token to its closing semicolon, or to the end of the text. */
    private void moveToEnd(Lexer lexer) {
        if (syntax.contains(Syntax.TRIGGER_BODIES) && startsTrigger(lexer)) {
            moveToEndOfTrigger(lexer);
            return;
        }
        boolean bodies = syntax.contains(Syntax.ATOMIC_BODIES);
        boolean creates = lexer.is("create");
        boolean atomic = false;
        boolean opening = false;
        boolean more = true;
        while (more && (atomic || !endsStatement(lexer))) {
            boolean begin = lexer.is("begin");
            // A bare END may close a CASE; only one where a statement could start closes the body.
            boolean mayEnd = lexer.is(';') || opening;
            more = lexer.next();
            opening = bodies && creates && begin && lexer.is("atomic");
            atomic = opening || (atomic && !(mayEnd && lexer.is("end")));
        }
    }

    // PostgreSQL's rules list their actions in parentheses.
    private boolean endsStatement(Lexer lexer) {
        return lexer.is(';') && (lexer.depth() == 0 || !syntax.contains(Syntax.ATOMIC_BODIES));
    }

    private static boolean startsTrigger(Lexer lexer) {
        while (lexer.is("explain") || lexer.is("query") || lexer.is("plan")) {
            lexer.next();
        }
        if (!lexer.is("create")) {
            return false;
        }
        do {
            lexer.next();
        } while (lexer.is("temp") || lexer.is("temporary"));
        return lexer.is("trigger");
    }

    // A bare END may close a CASE; only one that follows a semicolon closes the body.
    private static void moveToEndOfTrigger(Lexer lexer) {
        boolean afterSemicolon = false;
        boolean afterEnd = false;
        while (lexer.next() && !(afterEnd && lexer.is(';'))) {
            afterEnd = afterSemicolon && lexer.is("end");
            afterSemicolon = lexer.is(';');
        }
    }
}
