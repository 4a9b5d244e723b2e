package dev.observer.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.Rectangle;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.springframework.jdbc.core.JdbcTemplate;

/** The page in headless Chromium. It leaves a screenshot in {@code target}. */
@Tag("browser")
class ShopPageTest {
    @TempDir
    Path folder;

    private Shop shop;
    private ChromeDriver browser;

    @BeforeEach
    void open() {
        shop = new Shop(folder, 0);
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--window-size=1280,900");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
        visit();
    }

    @AfterEach
    void close() {
        shop.close();
        if (browser != null) {
            browser.quit();
        }
    }

    @Test
    void twoTabsStayInStepAndEachPromiseHolds() throws IOException {
        String first = browser.getWindowHandle();
        browser.switchTo().newWindow(WindowType.TAB);
        visit();
        click("#savepoint");
        expect("#orders", "before the savepoint");
        click("#migration");
        expect("#feed", "ALTERED", "two for one", "ALTERED", "description, offer");
        assertThat(find("#order-1 input").getDomProperty("value")).isEqualTo("gift wrap");
        click("#place button");
        expect("#orders", "a visitor");
        click("#order-3 button");
        expect("#order-3", "PAID");
        find("#order-3 input").sendKeys("ring twice", Keys.TAB);
        expect("#feed", "ring twice");
        String feed = text("#feed");
        assertThat(feed + text("#orders")).doesNotContain("after the savepoint", "MISSED");

        browser.switchTo().window(first);
        expect("#feed", feed);
        Files.write(Path.of("target", "shop.png"), browser.getScreenshotAs(OutputType.BYTES));
    }

    @Test
    void aReconnectMissesNothingAndRowTextStaysText() throws Exception {
        click("#line");
        shop.post("orders", "{\"customer\": \"<img src=x id=injected>\", \"product\": \"tea\", \"quantity\": 1}");
        assertThat(text("#feed")).isEmpty();
        click("#line");
        expect("#feed", "<img src=x id=injected>");
        expect("#orders", "<img src=x id=injected>");
        assertThat(browser.findElements(By.id("injected"))).isEmpty();

        int port = shop.address().getPort();
        shop.close();
        find("#order-2 input").sendKeys("while it was down", Keys.TAB);
        expect("#order-2", "cannot be reached", "Not saved");
        click("#order-2 .pay");
        expect("#order-2 .of-step", "cannot be reached");
        click("#savepoint");
        expect("#savepoint ~ .error", "cannot be reached");
        expect("#state", "reconnecting");

        shop = new Shop(folder, port);
        order("after the restart");
        expect("#feed", "after the restart", "<img src=x id=injected>");
        assertThat(text("#feed")).containsOnlyOnce("<img").doesNotContain("first customer");
        expectNo("main", "cannot be reached");
        expect("#order-2", "Not saved");

        find("#order-2 input").sendKeys(Keys.ENTER);
        expect("#feed", "while it was down");
        expectNo("#order-2", "Not saved");
    }

    @Test
    void showsWhyAnOrderIsRefused() {
        WebElement quantity = browser.findElement(By.name("quantity"));
        quantity.sendKeys("999999");
        click("#place button");
        expect("#place .error", "only 9998 tea left");

        quantity.sendKeys(Keys.BACK_SPACE);
        assertThat(text("#place .error")).isEmpty();
    }

    @Test
    void showsWhatAnotherProgramWrites() throws SQLException {
        shop.writeFromOutside(
                "UPDATE orders SET customer = '<b>Zoe</b>', quantity = 7, product = 'cocoa', status = 'LOST'");
        expect("#order-1", "<b>Zoe</b>", "7 × cocoa", "LOST");

        shop.writeFromOutside("DELETE FROM orders");
        expectNo("#orders", "Zoe");
    }

    @Test
    void aStaleTabIsToldWhyBesideTheButtonUntilItCatchesUp() throws SQLException {
        order("a visitor");
        expect("#order-2", "NEW");
        click("#line");
        shop.bean(Orders.class).pay(2);
        shop.writeFromOutside("DELETE FROM orders WHERE id = 1");
        click("#order-2 .pay");
        expect("#order-2 .of-step", "Order 2 is PAID already.");
        find("#order-1 input").sendKeys("too late", Keys.ENTER);
        expect("#order-1", "There is no order 1.", "Not saved");

        click("#line");
        expect("#order-2 .status", "PAID");
        assertThat(text("#order-2 .of-step")).isEmpty();
        expect("#order-1", "DELETED", "Not saved");
        find("#order-1 input").sendKeys(Keys.ESCAPE, Keys.TAB, Keys.TAB, Keys.TAB);
        expectNo("#orders", "first customer");
    }

    @Test
    void noRowMovesUnderThePointer() throws SQLException {
        order("deleted");
        order("aimed at");
        expect("#orders", "aimed at");
        new Actions(browser).moveToElement(find("#order-3 .pay")).perform();

        shop.writeFromOutside("DELETE FROM orders WHERE id = 2");
        for (int i = 0; i < 11; i++) {
            order("a latecomer");
        }
        expect("#order-14", "NEW");
        expect("#order-1", "OLDER");
        new Actions(browser).click().perform();
        expect("#order-3", "PAID");

        new Actions(browser).moveToElement(find("h1")).perform();
        expectNo("#orders", "first customer", "deleted");
    }

    @Test
    void enterTwiceActsOnceAndKeepsTheFocus() {
        for (String button : List.of("#place button", "#order-2 .pay")) {
            find(button).sendKeys(Keys.ENTER, Keys.ENTER);
            expect("#order-2 .status", button.endsWith("pay") ? "PAID" : "NEW");
            new Actions(browser).sendKeys(Keys.ENTER).perform();
        }
        assertThat(browser.switchTo().activeElement()).isEqualTo(find("#order-2 .pay"));
        expectOnlyTwoPaidOrders();

        find("#order-2 .pay").sendKeys(Keys.TAB);
        new Actions(browser).sendKeys(Keys.ENTER).perform();
        expect("#order-2", "SHIPPED");
    }

    @Test
    void saysHowManyChangesItLeavesOut() {
        click("#line");
        shop.bean(JdbcTemplate.class).update("""
                WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 230)
                INSERT INTO products (code, stock) SELECT 'blend ' || n, 1 FROM numbers""");
        click("#line");

        expect("#heard", "the newest 200 of 230");
        assertThat(browser.findElements(By.cssSelector("#feed li"))).hasSize(200);
    }

    @Test
    void typingAndClickingSurviveChangesToTheirRow() {
        order("a visitor");
        expect("#order-2", "NEW");
        find("#order-2 input").sendKeys("ring");
        shop.bean(Orders.class).setNote(2, "from another tab");
        order("a latecomer");
        expect("#orders", "a latecomer");
        new Actions(browser)
                .sendKeys(" twice")
                .clickAndHold(find("#order-2 button"))
                .perform();

        // The note is saved, and the row's new state arrives, while the mouse button is still down.
        expect("#feed", "from another tab", "ring twice");
        expectOrdersPushed();
        new Actions(browser).release().perform();
        expect("#order-2", "PAID");
    }

    /** Waits until the live query's result has come, by changing another row without moving any. */
    private void expectOrdersPushed() {
        shop.bean(Orders.class).ship(1);
        expect("#order-1", "SHIPPED");
    }

    @Test
    void aDoubleClickActsOnce() {
        clickNumber(1, "#place button");
        expect("#order-2", "NEW");
        await().until(() -> find("[name=customer]").getDomProperty("value").isEmpty());
        find("[name=customer]").sendKeys("the next customer");
        clickNumber(2, "#place button");

        clickNumber(1, "#order-2 button");
        expect("#order-2", "PAID");
        clickNumber(2, "#order-2 button");

        expectOnlyTwoPaidOrders();
    }

    private void expectOnlyTwoPaidOrders() {
        find("#order-2 input").sendKeys("sent after all the clicks", Keys.TAB);
        expect("#feed", "sent after all the clicks");
        assertThat(shop.bean(Orders.class).all()).extracting(Order::status).containsExactly(Order.PAID, Order.PAID);
    }

    /** The first or second click of a double click, however long the page has taken between them. */
    private void clickNumber(int count, String selector) {
        Rectangle box = find(selector).getRect();
        for (String type : List.of("mousePressed", "mouseReleased")) {
            browser.executeCdpCommand(
                    "Input.dispatchMouseEvent",
                    Map.of("type", type, "button", "left", "clickCount", count, "x", box.x + 9, "y", box.y + 9));
        }
    }

    @Test
    void eightTabsLeaveTheShopWorking() {
        String first = browser.getWindowHandle();
        browser.manage().timeouts().pageLoadTimeout(Duration.ofSeconds(30));
        for (int tab = 2; tab <= 8; tab++) {
            browser.switchTo().newWindow(WindowType.TAB);
            visit();
        }
        click("#place button");
        expect("#orders", "a visitor");

        browser.switchTo().window(first);
        expect("#feed", "a visitor");
    }

    @Test
    void saysHowManyOrdersItShowsAndKeepsTheirButtonsInView() throws IOException {
        for (int i = 0; i < 12; i++) {
            order("W".repeat(i * 10 + 1));
        }
        expect("#count", "the newest 12 of 13");
        shop.bean(Orders.class).pay(13);
        shop.bean(Orders.class).ship(13);
        expect("#order-13", "SHIPPED");

        for (int width : List.of(1280, 1010, 640, 360)) {
            browser.executeCdpCommand(
                    "Emulation.setDeviceMetricsOverride",
                    Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
            Rectangle table = find("table").getRect();
            Rectangle button = find("#order-13 .ship").getRect();
            assertThat(button.x + button.width).isLessThanOrEqualTo(table.x + table.width + 1);
            assertThat(table.x + table.width).isLessThan(width);
            WebElement status = find("#order-13 .status");
            assertThat(status.getRect().height).isLessThan(24);
            assertThat(status.getDomProperty("scrollWidth")).isEqualTo(status.getDomProperty("clientWidth"));
            assertThat(find("#order-13 .tag").getRect().width).isLessThan(status.getRect().width - 4);
        }
        Files.write(Path.of("target", "phone.png"), browser.getScreenshotAs(OutputType.BYTES));
    }

    @Test
    void receiptsWaitForAJammedPrinter() {
        expect("#receipts", "ACTIVE", "order 1");
        click("#printer");
        expect("#printer", "Repair");
        order("one");
        order("two");
        expect("#receipts", "RETRYING", "order 1");

        click("#printer");
        expect("#receipts", "ACTIVE", "order 3");
    }

    private void order(String customer) {
        shop.bean(Orders.class).place(new NewOrder(customer, "tea", 1, null));
    }

    private WebElement find(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    private void visit() {
        browser.get(shop.address().toString());
        expect("#state", "live");
        expect("#orders", "first customer");
    }

    private void click(String selector) {
        find(selector).click();
    }

    private String text(String selector) {
        return (String)
                browser.executeScript("return document.querySelector(arguments[0])?.textContent ?? ''", selector);
    }

    private void expect(String selector, String... inOrder) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(text(selector)).containsSubsequence(inOrder));
    }

    private void expectNo(String selector, String... texts) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(text(selector)).doesNotContain(texts));
    }

    private static File onPath(String program) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> new File(directory, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(
                        () -> new AssertionError(program + " is not on the PATH. Install Chromium and its driver."));
    }
}
