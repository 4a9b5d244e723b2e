package dev.observer.internal.sql;

import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One statement, without its closing semicolon. */
public final class SqlStatement {

    /** What a statement may do, as far as its verb tells. */
    public enum Kind {
        /** Nothing but comments. */
        EMPTY,
        READ,
        WRITE,
        DDL,
        /** Begins or ends a transaction or a savepoint. */
        CONTROL,
        OTHER
    }

    private static final Set<String> AFTER_WITH =
            Set.of("select", "values", "table", "insert", "update", "delete", "replace", "merge");

    private final String text;
    private final Set<Syntax> syntax;
    private final String verb;
    private final Kind kind;
    private volatile @Nullable Set<String> words;
    private volatile @Nullable Set<String> calls;

    public SqlStatement(String text, Set<Syntax> syntax) {
        this.text = text;
        this.syntax = syntax;
        this.verb = SqlText.fold(atVerb().name());
        this.kind = switch (verb) {
            case "" -> Kind.EMPTY;
            case "select" -> atVerb().skipTo("into") ? Kind.DDL : Kind.READ;
            case "values", "table", "show", "(" -> Kind.READ;
            case "insert", "update", "delete", "replace", "merge", "copy", "truncate", "call" -> Kind.WRITE;
            case "create", "alter", "drop", "rename", "do" -> Kind.DDL;
            case "begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release" -> Kind.CONTROL;
            default -> Kind.OTHER;
        };
    }

    public String text() {
        return text;
    }

    /** The first word in lower case, or the one that follows a WITH clause. */
    public String verb() {
        return verb;
    }

    public Kind kind() {
        return kind;
    }

    /** Whether this keyword comes first, after any comments and opening parentheses. */
    public boolean startsWith(String keyword) {
        Lexer lexer = new Lexer(text, syntax);
        do {
            lexer.next();
        } while (lexer.is('('));
        return lexer.is(keyword);
    }

    /** A lexer that stands before the first token. */
    Lexer lexer() {
        return new Lexer(text, syntax);
    }

    /** A lexer that stands on the verb. */
    public Lexer atVerb() {
        Lexer lexer = new Lexer(text, syntax);
        if (lexer.next() && lexer.is("with")) {
            // A common table expression may itself be called "replace"; the verb follows a parenthesis.
            boolean afterParenthesis = false;
            while (lexer.next()
                    && !(afterParenthesis
                            && lexer.depth() == 0
                            && lexer.isWord()
                            && AFTER_WITH.contains(SqlText.fold(lexer.name())))) {
                afterParenthesis = (lexer.is(')') && lexer.depth() == 0)
                        || (afterParenthesis && lexer.depth() == 0 && !lexer.is(','));
            }
        }
        return lexer;
    }

    /** Whether this keyword or name, given in lower case, occurs other than before a parenthesis. */
    public boolean mentions(String word) {
        return words().contains(word);
    }

    /** Whether this name, given in lower case, occurs before a parenthesis. */
    public boolean calls(String function) {
        return words().contains(function + "(");
    }

    /** All the names and keywords that occur before a parenthesis, in lower case. */
    public Set<String> calls() {
        Set<String> found = calls;
        if (found == null) {
            found = words().stream()
                    .filter(word -> word.endsWith("("))
                    .map(word -> word.substring(0, word.length() - 1))
                    .collect(Collectors.toUnmodifiableSet());
            calls = found;
        }
        return found;
    }

    private Set<String> words() {
        Set<String> found = words;
        if (found == null) {
            found = new HashSet<>();
            Lexer lexer = new Lexer(text, syntax);
            boolean more = lexer.next();
            while (more) {
                String word = lexer.isName() && !Character.isDigit(text.charAt(lexer.start())) ? lexer.name() : null;
                more = lexer.next();
                if (word != null) {
                    found.add(SqlText.fold(lexer.is('(') ? word + "(" : word));
                }
            }
            words = found;
        }
        return found;
    }
}
