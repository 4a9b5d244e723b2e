package dev.observer.internal.mysql.catalog;

import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sql.Syntax;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.util.StringUtils;

/** A cursor over a statement's tokens, or over some of them. Past the end there are only empty ones. */
public final class Tokens {

    private static final Token END = new Token("", "", false, 0);

    private final List<Token> tokens;
    private int at;

    /** {@code keyword} is a word in lower case or a parenthesis, a comma, a dot, a semicolon or an equals sign; otherwise it is empty. */
    private record Token(String text, String keyword, boolean isName, int depth) {}

    private Tokens(List<Token> tokens) {
        this.tokens = tokens;
    }

    public static Tokens of(String sql, Set<Syntax> syntax) {
        List<Token> tokens = new ArrayList<>();
        // Dumps are full of them.
        Set<Syntax> all = EnumSet.of(Syntax.EXECUTABLE_COMMENTS);
        all.addAll(syntax);
        Lexer lexer = new Lexer(sql, all);
        while (lexer.next()) {
            boolean plain = lexer.isWord() || "(),.;=".chars().anyMatch(symbol -> lexer.is((char) symbol));
            tokens.add(new Token(lexer.name(), plain ? SqlText.fold(lexer.name()) : "", lexer.isName(), lexer.depth()));
        }
        return new Tokens(tokens);
    }

    /** Another cursor at the same place. */
    Tokens copy() {
        return new Tokens(tokens.subList(Math.min(at, tokens.size()), tokens.size()));
    }

    /** Another cursor, past any {@code SET STATEMENT ... FOR} of MariaDB's. */
    public Tokens withoutSettings() {
        Tokens rest = copy();
        if (rest.accept("set statement")) {
            rest.skipPast("for");
        }
        return rest;
    }

    public boolean hasMore() {
        return at < tokens.size();
    }

    /** Whether these keywords come next. They are given in lower case, with a space between them. */
    public boolean startsWith(String keywords) {
        String[] words = keywords.split(" ", -1);
        return IntStream.range(0, words.length)
                .allMatch(i -> token(at + i).keyword().equals(words[i]));
    }

    /** Passes the first of these runs of keywords that comes next, if any does. */
    public boolean accept(String... choices) {
        for (String keywords : choices) {
            if (startsWith(keywords)) {
                at += 1 + StringUtils.countOccurrencesOf(keywords, " ");
                return true;
            }
        }
        return false;
    }

    /** Whether one of these runs of keywords is still to come, at any depth. */
    public boolean mentions(String... choices) {
        Tokens rest = new Tokens(tokens);
        for (rest.at = at; rest.hasMore(); rest.at++) {
            if (Arrays.stream(choices).anyMatch(rest::startsWith)) {
                return true;
            }
        }
        return false;
    }

    /** Passes all up to this keyword outside parentheses, and that too. False, and it stays, if there is none. */
    public boolean skipPast(String keyword) {
        int depth = token(at).depth();
        for (int i = at; i < tokens.size(); i++) {
            if (token(i).depth() == depth && token(i).keyword().equals(keyword)) {
                at = i + 1;
                return true;
            }
        }
        return false;
    }

    /** Passes all before the first of these keywords outside parentheses, or else the rest, and gives a cursor over that. */
    Tokens until(String... keywords) {
        List<String> ends = List.of(keywords);
        int from = Math.min(at, tokens.size());
        int depth = token(at).depth();
        at = from;
        while (hasMore()
                && !(token(at).depth() == depth && ends.contains(token(at).keyword()))) {
            at++;
        }
        return new Tokens(tokens.subList(from, at));
    }

    /** Passes a token, and gives it as a keyword. */
    public String keyword() {
        return token(at++).keyword();
    }

    /** Passes a token, and gives it without quotes. */
    public String name() {
        return token(at++).text();
    }

    public TableName table(String defaultSchema) {
        String first = name();
        return accept(".") ? new TableName(first, name()) : new TableName(defaultSchema, first);
    }

    /** Passes a name, and gives its parts. */
    List<String> dottedName() {
        List<String> parts = new ArrayList<>();
        do {
            parts.add(name());
        } while (accept("."));
        return parts;
    }

    /** Everything that is still to come and could be the name of a table, or with {@code called} of a routine. */
    public Set<TableName> objects(String defaultSchema, boolean called) {
        Set<TableName> objects = new HashSet<>();
        for (int i = at; i < tokens.size(); i++) {
            boolean qualified = token(i + 1).keyword().equals(".");
            if (token(i).isName()
                    && (!called
                            || token(i + (qualified ? 3 : 1)).keyword().equals("(")
                            || (i > 0 && token(i - 1).keyword().equals("call")))) {
                objects.add(
                        qualified
                                ? new TableName(token(i).text(), token(i + 2).text())
                                : new TableName(defaultSchema, token(i).text()));
            }
        }
        return objects;
    }

    /** Every word that is still to come and could be a name. */
    public Set<String> names() {
        return tokens.stream().skip(at).filter(Token::isName).map(Token::text).collect(Collectors.toSet());
    }

    /** Passes the items of a list: to the end, or the list in parentheses that comes next. */
    public List<Tokens> items() {
        int depth = token(at).depth() + (accept("(") ? 1 : 0);
        List<Tokens> items = new ArrayList<>();
        int from = at;
        for (; hasMore() && token(at).depth() >= depth; at++) {
            if (token(at).depth() == depth && startsWith(",")) {
                items.add(new Tokens(tokens.subList(from, at)));
                from = at + 1;
            }
        }
        if (from < at) {
            items.add(new Tokens(tokens.subList(from, at)));
        }
        accept(")");
        return items;
    }

    private Token token(int index) {
        return index < tokens.size() ? tokens.get(index) : END;
    }
}
