package dev.observer.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
        expect("#feed", "ALTERED", "updated_at, note", "ALTERED", "kept", "written just before the drop");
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
        expect("#order-2", "Not saved");

        shop = new Shop(folder, port);
        order("after the restart");
        expect("#feed", "after the restart", "<img src=x id=injected>");
        assertThat(text("#feed")).containsOnlyOnce("<img").doesNotContain("first customer");
        expect("#order-2", "Not saved");

        find("#order-2 input").sendKeys(Keys.ENTER);
        expect("#feed", "while it was down");
        await().untilAsserted(() -> assertThat(text("#order-2")).doesNotContain("Not saved"));
    }

    @Test
    void showsWhyAnOrderIsRefused() {
        WebElement quantity = browser.findElement(By.name("quantity"));
        quantity.sendKeys("999999");
        click("#place button");
        expect("#error", "only 9998 tea left");
    }

    @Test
    void typingAndClickingSurviveChangesToTheirRow() {
        order("a visitor");
        expect("#order-2", "Pay");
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
        shop.bean(Orders.class).setStatus(1, Order.Status.SHIPPED);
        expect("#order-1", "SHIPPED");
    }

    @Test
    void aDoubleClickActsOnce() {
        clickNumber(1, "#place button");
        expect("#order-2", "Pay");
        await().until(find("#place button")::isEnabled);
        clickNumber(2, "#place button");

        clickNumber(1, "#order-2 button");
        expect("#order-2", "Ship");
        clickNumber(2, "#order-2 button");

        find("#order-2 input").sendKeys("sent after all the clicks", Keys.TAB);
        expect("#feed", "sent after all the clicks");
        assertThat(shop.bean(Orders.class).all())
                .extracting(Order::status)
                .containsExactly(Order.Status.PAID, Order.Status.PAID);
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

        for (int width : List.of(1280, 360)) {
            browser.executeCdpCommand(
                    "Emulation.setDeviceMetricsOverride",
                    Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
            Rectangle table = find("table").getRect();
            Rectangle button = find("#order-13 button").getRect();
            assertThat(button.x + button.width).isLessThanOrEqualTo(table.x + table.width + 1);
            assertThat(table.x + table.width).isLessThan(width);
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

    private static File onPath(String program) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> new File(directory, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(
                        () -> new AssertionError(program + " is not on the PATH. Install Chromium and its driver."));
    }
}
