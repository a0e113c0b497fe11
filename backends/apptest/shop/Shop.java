import java.awt.*;
import java.awt.datatransfer.*;
import java.awt.event.*;
import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.*;
import javax.swing.*;
import javax.swing.table.DefaultTableModel;
import javax.swing.text.*;

/**
 * Shop in Swing, always with the controls of the contract suite. common.py and contract.py describe the controls and the log.
 * It has no Crash button, and no expander, which Swing lacks.
 */
public class Shop {
    static final int POLL_INTERVAL_MS = 10;

    final Path logFile, resetFile;
    final JFrame window = new JFrame("Shop");
    Map<String, String> initial, logged = Map.of();
    long readyLogSize;
    int builds, items, orders, wheelX, wheelY;

    JTextField name, password, code, serial, coupon;
    JTextArea notes;
    JSpinner quantity;
    JSlider volume;
    JToggleButton agree, pickup, bold, gift, locked;
    JComboBox<String> size;
    JList<String> colour;
    JTabbedPane tabs;
    JScrollPane rowsPane, columnsPane, tablePane;

    public static void main(String[] args) {
        SwingUtilities.invokeLater(() -> new Shop(args[0]).start());
    }

    Shop(String log) {
        logFile = Path.of(log);
        resetFile = Path.of(log + ".reset");
    }

    void start() {
        window.setDefaultCloseOperation(JFrame.EXIT_ON_CLOSE);
        build(0);
        window.pack();
        window.setLocation(40, 40);
        window.setVisible(true);
        Toolkit.getDefaultToolkit().addAWTEventListener(event -> {
            if (event.getID() == MouseEvent.MOUSE_PRESSED || event.getID() == KeyEvent.KEY_PRESSED) log("@press");
        }, AWTEvent.MOUSE_EVENT_MASK | AWTEvent.KEY_EVENT_MASK);
        Map.of("F5", "F5", "ctrl+shift+k", "ctrl shift K").forEach((keys, stroke) -> window.getRootPane().registerKeyboardAction(
            event -> log("key " + keys), KeyStroke.getKeyStroke(stroke), JComponent.WHEN_IN_FOCUSED_WINDOW));
        initial = values();
        announceReady();
    }

    // The layout.

    void build(int extraRows) {
        builds++;
        items = orders = wheelX = wheelY = 0;
        JMenuItem undo = item("Undo"), print = item("Print");
        undo.setEnabled(false);
        print.setAccelerator(KeyStroke.getKeyStroke("ctrl P"));
        window.setJMenuBar(holding(new JMenuBar(),
            holding(new JMenu("File"), holding(new JMenu("Export"), item("As CSV…")), print),
            holding(new JMenu("Edit"), undo, item("Redo"))));
        window.setContentPane(row(shopControls(extraRows), contractControls()));
        window.validate();
        window.getRootPane().requestFocusInWindow();
    }

    JComponent shopControls(int extraRows) {
        JLabel itemCount = new JLabel("Items: 0"), total = new JLabel("Total: 0"), orderCount = new JLabel("Orders: 0");
        JButton late = button("Late"), off = button("Off"), blind = button("Blind"), under = button("Under");
        blind.addActionListener(event -> blind.setVisible(false));
        Stream.of(late, off).forEach(each -> each.setEnabled(false));
        Stream.of(late, blind).forEach(each -> each.setVisible(false));
        JPanel overlay = holding(new JPanel(null), blind, under); // Swing paints the first child last
        overlay.setPreferredSize(new Dimension(80, 26));
        Stream.of(blind, under).forEach(each -> each.setBounds(0, 0, 80, 26));
        JLabel context = new JLabel("Context");
        context.setComponentPopupMenu(holding(new JPopupMenu(), item("Inspect")));

        name = new JTextField("nobody", 10);
        password = new JPasswordField(10);
        quantity = new JSpinner(new SpinnerNumberModel(0, 0, 999, 1));
        volume = new JSlider(0, 100, 0);
        volume.setPreferredSize(new Dimension(120, 18));
        agree = new JCheckBox("Agree");
        agree.setToolTipText("The terms");
        JRadioButton post = new JRadioButton("Post", true);
        pickup = new JRadioButton("Pickup");
        Stream.of(post, pickup).forEach(new ButtonGroup()::add);
        size = new JComboBox<>(new String[] {"Small", "Medium", "Large"});
        tabs = new JTabbedPane();
        tabs.add("First", button("On first"));
        tabs.add("Second", button("On second"));
        tabs.setPreferredSize(new Dimension(180, 60));
        tablePane = scrolled(table(extraRows), 150);
        rowsPane = scrolled(holding(new JPanel(new GridLayout(0, 1)), numbered("Row ", 20)), 150);

        return column(
            row(button("Add", () -> {
                itemCount.setText("Items: " + ++items);
                total.setText("Total: " + 3 * items);
            }), itemCount, total, button("Reveal", () -> {
                afterUnlessRebuilt(200, () -> late.setVisible(true));
                afterUnlessRebuilt(400, () -> late.setEnabled(true));
            }), late),
            row(button("Twin"), button("Twin"), off, context),
            row(button("Ask", () -> ask("Question", "Go on?", JOptionPane.QUESTION_MESSAGE, "No", "Yes")),
                button("Oops", () -> ask("Error", "The disk is full", JOptionPane.ERROR_MESSAGE, "OK")),
                button("Hang", Shop::hang), button("Quit", () -> System.exit(0))),
            row(button("Cover", () -> blind.setVisible(true)), overlay),
            row(label("Name", name), name, label("Password", password), password),
            row(label("Quantity", quantity), quantity, label("Volume", volume), volume),
            row(agree, post, pickup, label("Size", size), size),
            row(button("Submit", () -> {
                log(json(formValues()));
                orderCount.setText("Orders: " + ++orders);
            }), orderCount, tabs),
            row(tablePane, rowsPane));
    }

    JComponent contractControls() {
        JLabel pad = area("Pad"), map = area("Map"), hotspot = area("Hotspot");
        on(pad, MouseEvent.MOUSE_PRESSED, event -> {
            log((event.isControlDown() ? "ctrl+" : "") + (event.isShiftDown() ? "shift+" : "")
                + List.of("left", "middle", "right").get(event.getButton() - 1));
            if (event.getClickCount() == 2) log("double");
        });
        pad.addMouseWheelListener(event -> {
            if (event.isShiftDown()) wheelX += event.getWheelRotation(); // how AWT reports a sideways turn
            else wheelY += event.getWheelRotation();
        });
        on(map, MouseEvent.MOUSE_PRESSED, event -> log("Map " + event.getX() / 10 + "," + event.getY() / 10));
        on(hotspot, MouseEvent.MOUSE_ENTERED, event -> log("hover"));

        JButton close = new JButton("X");
        close.addActionListener(event -> log("Close"));
        close.getAccessibleContext().setAccessibleName("Close");
        close.getAccessibleContext().setAccessibleDescription("Discards the order");
        bold = new JToggleButton("Bold");
        gift = new JCheckBox("Gift", true);
        locked = new JCheckBox("Locked");
        JCheckBox stuck = new JCheckBox("Stuck");
        stuck.addActionListener(event -> {
            log("Stuck");
            stuck.setSelected(false);
        });
        code = new JTextField(new PlainDocument() {
            @Override public void insertString(int at, String text, AttributeSet style) throws BadLocationException {
                if (getLength() + text.length() <= 3) super.insertString(at, text, style);
            }
        }, "", 10);
        serial = new JTextField("A-1", 10);
        serial.setEditable(false);
        coupon = new JTextField(10);
        notes = new JTextArea(3, 12);
        JComboBox<String> country = new JComboBox<>(new String[] {"Chile", "Peru"});
        Stream.of(locked, coupon, country).forEach(each -> each.setEnabled(false));
        JProgressBar progress = new JProgressBar();
        progress.setValue(40);
        colour = colours();
        columnsPane = scrolled(row(numbered("Col ", 10)), 60);

        return column(
            row(pad, map, hotspot),
            row(dragSource("Token"), close, dropTarget("Basket")),
            row(bold, gift, stuck, locked),
            row(label("Code", code), code, label("Serial", serial), serial),
            row(label("Coupon", coupon), coupon, label("Country", country), country),
            row(label("Notes", notes), notes, label("Colour", colour), colour),
            row(label("Progress", progress), progress, new JLabel("It’s loading…")),
            row(columnsPane),
            row(button("Restock", () -> SwingUtilities.invokeLater(() -> build(40)))));
    }

    // The widgets.

    static <T extends JComponent> T holding(T container, JComponent... children) {
        Stream.of(children).forEach(container::add);
        return container;
    }

    static JPanel row(JComponent... children) {
        return holding(new JPanel(new FlowLayout(FlowLayout.LEFT, 4, 2)), children);
    }

    static JComponent column(JComponent... children) {
        return holding(Box.createVerticalBox(), children);
    }

    static JScrollPane scrolled(JComponent content, int height) {
        JScrollPane pane = new JScrollPane(content);
        pane.setPreferredSize(new Dimension(240, height));
        return pane;
    }

    static JLabel label(String text, JComponent control) {
        JLabel label = new JLabel(text);
        label.setLabelFor(control);
        return label;
    }

    static JLabel area(String text) {
        JLabel label = new JLabel(text);
        label.setPreferredSize(new Dimension(90, 30));
        return label;
    }

    static void on(JComponent widget, int kind, Consumer<MouseEvent> then) {
        widget.addMouseListener(new MouseAdapter() {
            @Override public void mousePressed(MouseEvent event) { if (event.getID() == kind) then.accept(event); }
            @Override public void mouseEntered(MouseEvent event) { mousePressed(event); }
        });
    }

    JButton button(String text, Runnable... then) {
        JButton button = new JButton(text);
        button.addActionListener(event -> {
            log(text);
            Stream.of(then).forEach(Runnable::run);
        });
        return button;
    }

    JComponent[] numbered(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> button(prefix + i)).toArray(JComponent[]::new);
    }

    JMenuItem item(String text) {
        JMenuItem item = new JMenuItem(text);
        item.addActionListener(event -> log(text));
        return item;
    }

    JTable table(int extraRows) {
        DefaultTableModel model = new DefaultTableModel(new String[][] {{"Apple", "3"}, {"Pear", "5"}}, new String[] {"Fruit", "Stock"}) {
            @Override public boolean isCellEditable(int row, int column) { return false; }
        };
        IntStream.range(0, extraRows).forEach(i -> model.addRow(new String[] {"Item " + i, "" + i % 7}));
        JTable table = new JTable(model);
        table.getSelectionModel().addListSelectionListener(event -> {
            if (!event.getValueIsAdjusting()) log("select " + model.getValueAt(table.getSelectedRow(), 0));
        });
        on(table, MouseEvent.MOUSE_PRESSED, event -> {
            if (event.getClickCount() == 2) log("open " + model.getValueAt(table.getSelectedRow(), 0));
        });
        return table;
    }

    static JList<String> colours() {
        JList<String> list = new JList<>(new String[] {"Red", "Green", "Grey", "Blue"});
        ListCellRenderer<? super String> plain = list.getCellRenderer();
        list.setCellRenderer((owner, text, index, selected, focused) -> {
            Component cell = plain.getListCellRendererComponent(owner, text, index, selected, focused);
            cell.setEnabled(!text.equals("Grey"));
            return cell;
        });
        list.addListSelectionListener(event -> { if ("Grey".equals(list.getSelectedValue())) list.clearSelection(); });
        return list;
    }

    static JLabel dragSource(String text) {
        JLabel label = new JLabel(text);
        label.setTransferHandler(new TransferHandler("text"));
        on(label, MouseEvent.MOUSE_PRESSED, event -> label.getTransferHandler().exportAsDrag(label, event, TransferHandler.COPY));
        return label;
    }

    JLabel dropTarget(String text) {
        JLabel label = new JLabel(text);
        label.setTransferHandler(new TransferHandler() {
            @Override public boolean canImport(TransferSupport drop) { return true; }
            @Override public boolean importData(TransferSupport drop) {
                try {
                    log("drop " + drop.getTransferable().getTransferData(drop.getDataFlavors()[0]));
                    return true;
                } catch (IOException | UnsupportedFlavorException problem) {
                    throw new IllegalStateException(problem);
                }
            }
        });
        return label;
    }

    /** Closing the dialog gives its first answer. */
    void ask(String title, String text, int kind, String... answers) {
        int answer = JOptionPane.showOptionDialog(window, text, title, JOptionPane.DEFAULT_OPTION, kind, null, answers, null);
        log("answer " + answers[Math.max(answer, 0)]);
    }

    static void hang() {
        while (true) java.util.concurrent.locks.LockSupport.park();
    }

    // The log and the reset.

    void log(String event) {
        try {
            Files.writeString(logFile, event + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }

    static String quote(Object text) {
        return '"' + text.toString().replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n").replace("\t", "\\t") + '"';
    }

    static String json(Map<String, String> values) {
        return values.keySet().stream().map(key -> quote(key) + ": " + values.get(key)).collect(Collectors.joining(", ", "{", "}"));
    }

    /** Returns the form's values, each as JSON. */
    Map<String, String> formValues() {
        Map<String, String> values = new LinkedHashMap<>();
        values.put("name", quote(name.getText()));
        values.put("password", quote(password.getText()));
        values.put("quantity", "" + quantity.getValue());
        values.put("volume", "" + volume.getValue());
        values.put("agree", "" + agree.isSelected());
        values.put("pickup", "" + pickup.isSelected());
        values.put("size", quote(size.getSelectedItem()));
        return values;
    }

    Map<String, String> values() {
        Map<String, String> values = formValues();
        Map.of("bold", bold, "gift", gift, "locked", locked).forEach((key, toggle) -> values.put(key, "" + toggle.isSelected()));
        Map.of("code", code, "serial", serial, "coupon", coupon, "notes", notes)
            .forEach((key, text) -> values.put(key, quote(text.getText())));
        values.put("colour", quote(Objects.toString(colour.getSelectedValue(), "")));
        values.put("tab", "" + tabs.getSelectedIndex());
        values.put("wheel", "" + List.of(wheelX, wheelY));
        Map<String, JScrollPane> panes = new TreeMap<>(Map.of("rows", rowsPane, "columns", columnsPane, "table", tablePane));
        panes.values().removeIf(pane -> pane.getViewport().getViewPosition().equals(new Point()));
        values.put("scrolled", "" + panes.keySet().stream().map(Shop::quote).toList());
        return values;
    }

    static void after(int milliseconds, Runnable then) {
        javax.swing.Timer timer = new javax.swing.Timer(milliseconds, event -> then.run());
        timer.setRepeats(false);
        timer.start();
    }

    void afterUnlessRebuilt(int milliseconds, Runnable then) {
        int build = builds;
        after(milliseconds, () -> { if (build == builds) then.run(); });
    }

    void poll() {
        boolean resetRequested = resetFile.toFile().delete();
        Map<String, String> changed = values();
        changed.entrySet().removeAll(initial.entrySet());
        if (!changed.equals(logged)) {
            logged = changed;
            log("@state " + json(changed));
        }
        if (!resetRequested) {
            after(POLL_INTERVAL_MS, this::poll);
            return;
        }
        boolean unchanged = logFile.toFile().length() == readyLogSize;
        log("@end");
        if (unchanged) {
            announceReady();
            return;
        }
        MenuSelectionManager.defaultManager().clearSelectedPath();
        Stream.of(window.getOwnedWindows()).filter(JDialog.class::isInstance).forEach(Window::dispose);
        after(POLL_INTERVAL_MS, () -> { // a dialog's own event loop must return first
            build(0);
            logged = Map.of();
            after(POLL_INTERVAL_MS, this::announceReady);
        });
    }

    void announceReady() {
        if (!window.isFocused()) {
            after(POLL_INTERVAL_MS, this::announceReady);
            return;
        }
        log("@ready");
        readyLogSize = logFile.toFile().length();
        after(POLL_INTERVAL_MS, this::poll);
    }
}
