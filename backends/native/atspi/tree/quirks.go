package tree

// This file is the one place that names toolkits. Other code asks whether a node has a quirk.

import (
	"fmt"
	"strings"
)

// Toolkit is an accessibility bridge.
type Toolkit uint16

const (
	// gtk3 also stands for any bridge that is built on ATK and is not known to differ, such as Firefox's.
	gtk3 Toolkit = 1 << iota
	// gtk4Early is GTK 4 up to 4.10. The next two are named after their first versions.
	gtk4Early
	gtk412
	gtk416
	qtWidgets
	// qtQuick is the toolkit of a part of a Qt app: a QML window, or a widget that shows QML.
	qtQuick
	// gtk2 is GTK 2 with its module gail.
	gtk2
	// swing is Swing and AWT, through the Java ATK wrapper.
	swing
	// office is LibreOffice on GTK 3. Its dialogs are GTK's, and it has a bridge of its own for the rest.
	office

	atk      = gtk2 | gtk3 | office
	gtk4Late = gtk412 | gtk416
	gtk4     = gtk4Early | gtk4Late
	qt       = qtWidgets | qtQuick
)

// DetectToolkit returns the toolkit of an app, from the name and the version that its bridge reports.
func DetectToolkit(name, version string) Toolkit {
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor) // a version that does not parse counts as an early one
	switch {
	case name == "Qt":
		return qtWidgets
	case name == "J2SE-access-bridge":
		return swing
	case name == "GAIL" && major == 2:
		return gtk2
	case name != "GTK" || strings.HasPrefix(version, "3."):
		return gtk3
	case major > 4 || minor >= 16:
		return gtk416
	case minor >= 11:
		return gtk412
	}
	return gtk4Early
}

// EnterScene gives a node the toolkit of the scenes that its app can hold. Its descendants inherit that.
func (n *Node) EnterScene() { n.Toolkit = qtQuick }

// ForApp returns the toolkit of an app that has a name. LibreOffice reports GTK as its toolkit, so only the name tells it.
func (t Toolkit) ForApp(name string) Toolkit {
	if name = strings.ToLower(name); t == gtk3 && (strings.HasPrefix(name, "soffice") || strings.HasPrefix(name, "libreoffice")) {
		return office
	}
	return t
}

// Quirk is a way in which some toolkits' accessibility differs from the rest, or from the screen. Its value is those toolkits.
type Quirk Toolkit

// Has reports whether a toolkit has a quirk.
func (t Toolkit) Has(quirk Quirk) bool { return t&Toolkit(quirk) != 0 }

// Has reports whether the node's toolkit has a quirk.
func (n *Node) Has(quirk Quirk) bool { return n.Toolkit.Has(quirk) }

// Reading an app.
const (
	// ReadsInBulk means that Cache.GetItems lists the app's objects. Qt's list is empty.
	ReadsInBulk = Quirk(atk | gtk4)
	// BulkReadIsUnsafe means that the bulk read lists objects that the app has freed, which can crash it. It also lists thousands
	// of hidden ones, so a walk that leaves out closed menus is faster.
	BulkReadIsUnsafe = Quirk(office)
	// AcceptsPeers means that the app takes peer-to-peer connections.
	AcceptsPeers = Quirk(swing | atk)
	// HasEventThread means that the thread that reads input is not the one that handles it. Only a call to a widget waits for that one.
	HasEventThread = Quirk(swing)
	// BulkReadIsLazy means that the bulk read keeps hidden widgets, and omits those that no client has asked for.
	BulkReadIsLazy = Quirk(gtk4)
	// AnnouncesChanges means that an event names each object that changes, so a recent read can be brought up to date.
	AnnouncesChanges = Quirk(gtk3)
	// AnnouncesNewCells means that each cell that a search makes costs an event, which takes longer than making it.
	AnnouncesNewCells = Quirk(atk)
	// LeavesStayLeaves means that a button, a label or a tab never gets children. A button's menu is found through events.
	LeavesStayLeaves = Quirk(swing | qtWidgets)
	// NeedsTextEnd means that GetText takes an end of -1 for 0.
	NeedsTextEnd = Quirk(gtk4)
)

// Names and labels.
const (
	// NamesNeedTidying means that an unnamed widget reports its class, and that a label inside doubles a control's name.
	NamesNeedTidying = Quirk(gtk4)
	// LabelsHaveText means that a label reports its text apart from its name. Elsewhere an app's name for it replaces the text.
	LabelsHaveText = Quirk(atk | gtk4)
	// PanelsDrawNames means that a group box's title is its name. GTK draws the title in a label.
	PanelsDrawNames = Quirk(qt | swing)
	// ListsInnerWidgets means that the labels and the button inside a control are listed as its descendants.
	ListsInnerWidgets = Quirk(gtk4)
	// OnlyControlsKnowLabels means that a label has no relation to its control. The control's name includes the label's.
	OnlyControlsKnowLabels = Quirk(gtk4)
	// OnlyLabelsKnowControls means that a control has no relation to its label. It has the label's name, unless it is a combo box.
	OnlyLabelsKnowControls = Quirk(swing)
	// GroupsLabelTheirContent means that a group box has a label's relation to each widget inside it, labels too.
	GroupsLabelTheirContent = Quirk(qtWidgets)
	// PlaceholderIsDescription means that a field reports its placeholder as its description.
	PlaceholderIsDescription = Quirk(qt)
	// ComboValueIsLabel means that a combo box shows its value in a label. In other toolkits the value is its name.
	ComboValueIsLabel = Quirk(gtk4)
	// ComboNameIsCurrent means that a combo box's name always follows its value. GTK 3 keeps the name of one that is emptied.
	ComboNameIsCurrent = Quirk(swing | qt)
	// TabsAreNamedTab means that every tab has the name "Tab", and its label has the real one.
	TabsAreNamedTab = Quirk(gtk4)
	// TabListIsNamedAfterTab means that a tab list reports its current tab's name.
	TabListIsNamedAfterTab = Quirk(swing | qtWidgets)
	// MenuItemsLackNames means that from GTK 4.14 an item's text is only in a label that is outside the tree.
	MenuItemsLackNames = Quirk(gtk4)
	// NamesHoldShortcuts means that the name of a menu item includes a shortcut that the app wrote after a tab.
	NamesHoldShortcuts = Quirk(qt)
	// EditorsShareNames means that the field inside a combo box or a spin button repeats that control's name.
	EditorsShareNames = Quirk(swing)
	// NamesMayBeHTML means that a widget whose text is HTML reports the markup as its name.
	NamesMayBeHTML = Quirk(swing)
	// IDsArePerObject means that an id names one object. Elsewhere it names a class or a template's widget, and so repeats in each row.
	IDsArePerObject = Quirk(atk)
	// IDsArePaths means that an id, where there is one, joins with dots the object names of a widget's ancestors and its own.
	// A class stands in for a missing name. A cell or a tab is no object, and repeats its parent's id.
	IDsArePaths = Quirk(qt)
)

// Roles and states.
const (
	// RadiosAreCheckBoxes means that a radio button is reported as a check box.
	RadiosAreCheckBoxes = Quirk(gtk4Early | gtk412)
	// CombosAreBoxes means that a combo box is a plain box that holds a field, a hidden GTK combo box and a button. Its list
	// is a table in a pop-up window.
	CombosAreBoxes = Quirk(office)
	// TogglesLookPlain means that a toggle or a checkable menu item that is off has no state that says what it is.
	TogglesLookPlain = Quirk(gtk4)
	// ItemsLookPlain means the same of an unchecked menu item, list item or cell.
	ItemsLookPlain = Quirk(qt)
	// PressedMeansDown means that a button is pressed only while it is held. Elsewhere that is the state of a toggle that is on.
	PressedMeansDown = Quirk(qt)
	// IgnoresDisabledAncestors means that a widget inside a disabled one reports that it is enabled.
	IgnoresDisabledAncestors = Quirk(gtk4)
	// DisabledItemsLookEnabled means that a view's disabled item only lacks the state Selectable.
	DisabledItemsLookEnabled = Quirk(qtWidgets)
	// SpinButtonsLookReadOnly means that a spin button never has the state Editable.
	SpinButtonsLookReadOnly = Quirk(qtWidgets)
	// CurrentTabIsFocused means that a tab bar reports its current tab as focused, wherever the keyboard focus is.
	CurrentTabIsFocused = Quirk(qtWidgets)
	// ClicksToggleItems means that in a view whose items are Multiselectable, a click deselects a selected one.
	ClicksToggleItems = Quirk(qtWidgets)
	// OnlyParentsKnowSelection means that a tab, a menu or a list's item never has the state Selected, which gail expects ATK to add.
	OnlyParentsKnowSelection = Quirk(gtk2)
	// MenuItemsLookLikeButtons means that a menu's checkable item is a check box or a radio button.
	MenuItemsLookLikeButtons = Quirk(swing)
	// ButtonsHaveValues means that a check box, a radio button or a tab reports a value of 0 or 1.
	ButtonsHaveValues = Quirk(swing)
	// RowsLookSelectable means that a list box reports its rows as selectable even if it only activates them.
	RowsLookSelectable = Quirk(gtk4)
)

// What is visible.
const (
	// OmitsInvisible means that an invisible widget is left out, and that a visible one lacks the state Showing.
	OmitsInvisible = Quirk(gtk4)
	// OmitsUndrawn means that the rows that a list has scrolled away, and the widgets of a hidden page, are left out too.
	OmitsUndrawn = Quirk(gtk4Late)
	// OnlyItemsScrollAway means that a widget stays Showing when it is scrolled away, and only a view's item loses that state.
	OnlyItemsScrollAway = Quirk(qtWidgets)
	// ViewportsHideWhenScrolled means that a viewport tests its own visibility against its scroll offset.
	ViewportsHideWhenScrolled = Quirk(atk)
	// ClosedListsShow means that a combo box's closed list reports that it is showing, but has no size.
	ClosedListsShow = Quirk(qtWidgets)
	// HiddenViewsShow means that a Qt 5 table, list or tree reports no states of its own, but a hidden one has no size.
	HiddenViewsShow = Quirk(qtWidgets)
	// ParksCoveredDocks means that a dock behind another's tab stays Showing, and is moved above and left of its window.
	ParksCoveredDocks = Quirk(qtWidgets)
	// HasSecondMenuBar means that LibreOffice lists a second menu bar, which has no height.
	HasSecondMenuBar = Quirk(office)
	// MenuItemsNeverShow means that an item is Showing only if its menu has the state Selected. It keeps its box when the menu closes.
	MenuItemsNeverShow = Quirk(gtk2)
	// HasStackPages means that each page of a stack is wrapped in an object that is no widget.
	HasStackPages = Quirk(gtk4)
)

// Tables and lists.
const (
	// ItemsHaveIndicators means that a checkable list item or cell is checked only by a click on the box at its start.
	ItemsHaveIndicators = Quirk(qtWidgets)
	// RecyclesRows means that a list has widgets for only some of its rows, and reuses them as it scrolls.
	RecyclesRows = Quirk(gtk4)
	// TreeViewsHideRows means that a GtkTreeView publishes only the buttons of its header.
	TreeViewsHideRows = Quirk(gtk4)
	// TreesOnlyIndent means that the rows of a tree are a flat list, and that only a row's position shows its level.
	TreesOnlyIndent = Quirk(qt | gtk4)
	// LeavesLookCollapsed means that an item of a tree has the state Collapsed even if it cannot be expanded.
	LeavesLookCollapsed = Quirk(swing)
	// OnlyWrappersAreSelected means that a list puts each of the app's items in a cell or a row of its own, which alone is Selected.
	OnlyWrappersAreSelected = Quirk(gtk4)
	// HeadersAreFillers means that a column view's headers have no role of their own.
	HeadersAreFillers = Quirk(gtk4)
	// ItemsAreTransient means that each request for a cell, a header or an item makes a new object, which lasts until the next
	// garbage collection. It has the role of the widget that draws it, and is not Showing while it is scrolled away.
	ItemsAreTransient = Quirk(swing)
	// MakesRowHeaders means that a table makes its row headers on demand, as it does its cells.
	MakesRowHeaders = Quirk(qtWidgets)
	// CellsHoldParagraphs means that a cell in a text document is named after its address, and that its children have its text.
	CellsHoldParagraphs = Quirk(office)
	// CellsHaveParts means that a cell with several renderers has no name, and a child for each.
	CellsHaveParts = Quirk(atk | gtk4)
)

// Positions and scrolling.
const (
	// KnowsNoScreenPosition means that a box is relative to its window or popover, and that a window's box leaves out its shadow.
	KnowsNoScreenPosition = Quirk(gtk4)
	// OmitsAncestorPadding means that a position leaves out the border and the padding of each widget around the node. Only
	// a window reports its own, as a negative position.
	OmitsAncestorPadding = Quirk(gtk416)
	// MenusMeasureAlone means that on Wayland an item of a menu has a true position only within the menu's own window.
	MenusMeasureAlone = Quirk(atk)
	// ScalesByFractions means that the scale need not be whole. A window's box then leaves out the frame, which GTK 3 includes.
	ScalesByFractions = Quirk(qt)
	// ScalesFromMonitor means that a position is scaled from the corner of its monitor, and not from that of the screen.
	ScalesFromMonitor = Quirk(qt)
	// MirrorsScrollValues means that in a right-to-left layout, a horizontal scroll bar has its minimum at the right.
	MirrorsScrollValues = Quirk(qtWidgets)
	// CanvasIsOffset means that the widgets that LibreOffice draws itself omit the height of its GTK menu bar.
	CanvasIsOffset = Quirk(office)
	// OnlyPanelsOverlap means that a box, which lays its children side by side, has a role apart from the containers that may not.
	OnlyPanelsOverlap = Quirk(atk)
	// OverlaysHideLate means that a hidden child of an overlay, which is a panel, has a window that takes clicks until the next layout.
	OverlaysHideLate = Quirk(gtk3)
	// CompletesLate means that a field opens its list of completions from a timer, and nothing says that it has such a list.
	CompletesLate = Quirk(gtk3 | office | gtk4)
	// BoxesFollowOwners means that a box is measured from the node's parent even where another widget holds the node. That
	// misplaces the items of a menu and the page of a tab.
	BoxesFollowOwners = Quirk(swing)
	// WindowsHaveNoBox means that a frame reports no position. Its root pane fills it.
	WindowsHaveNoBox = Quirk(swing)
	// FirstChildIsOnTop means that a container paints its children from the last to the first.
	FirstChildIsOnTop = Quirk(swing)
	// ScrollBarsHaveButtons means that a scroll bar lists its arrows as buttons.
	ScrollBarsHaveButtons = Quirk(swing)
	// BoxesListInOrder means that a box lists its children from its start to its end, whichever end they were added at.
	BoxesListInOrder = Quirk(atk | gtk4)
	// BoxesArePanels means that a box has the same role as a grid, whose children are in any order.
	BoxesArePanels = Quirk(gtk4)
	// ScrollsOnRequest means that some widgets implement ScrollTo.
	ScrollsOnRequest = Quirk(atk)
	// NoBoxOutOfView means that a widget that is scrolled away has no position.
	NoBoxOutOfView = Quirk(atk)
	// HasNoScrollPanes means that a scroll area has no role of its own. Its box includes its bars, each of which is in a container.
	HasNoScrollPanes = Quirk(qtWidgets)
)

// Menus and dialogs.
const (
	// SubmenuIsItsItem means that one object stands for a submenu and the item that opens it, and has the item's box.
	SubmenuIsItsItem = Quirk(swing | atk)
	// HidesModality means that a modal window lacks the state Modal. Only an X server is told.
	HidesModality = Quirk(qt)
	// MenusShareItems means that an action is one object in all its menus, with the box and visibility that it has in the first.
	MenusShareItems = Quirk(qtWidgets)
	// DockedDialogsKeepRole means that a QDialog that is the content of a dock still has the role of a dialog.
	DockedDialogsKeepRole = Quirk(qtWidgets)
	// MenuButtonsHoldItems means that a menu button lists the items of its menu as its own children, with no menu between.
	MenuButtonsHoldItems = Quirk(gtk3)
	// TooltipsLackRole means that a tooltip is a plain child of its window, which is named after its class.
	TooltipsLackRole = Quirk(gtk4)
	// PopoversAreModalPanels means that a popover is a modal panel that is drawn inside its window.
	PopoversAreModalPanels = Quirk(atk)
	// CompletionsAreAttached means that on Wayland a list of completions is a part of its field's window, though it is listed apart.
	CompletionsAreAttached = Quirk(atk)
	// PopupsMayBeInside means that a menu or a drop-down list that fits in its window is drawn there, and has no window of its own.
	PopupsMayBeInside = Quirk(swing)
	// PopupsAreListedTwice means that an open menu or drop-down list is listed where it is drawn, as well as under its owner.
	PopupsAreListedTwice = Quirk(swing)
	// PopoversHaveWindows means that a popover is listed inside its window, but is drawn in a window of its own.
	PopoversHaveWindows = Quirk(gtk4)
	// DialogsMayBeInside means that libadwaita, from 1.5, draws a dialog inside its window.
	DialogsMayBeInside = Quirk(gtk4Late)
	// BoxesAreNamedByType means that a message dialog's name is "Error", "Warning", "Question" or "Information".
	BoxesAreNamedByType = Quirk(atk)
	// BoxesHideTheirIcon means that a message box does not publish which icon it has, and a QErrorMessage has no role of its own.
	BoxesHideTheirIcon = Quirk(qt)
)

// Input.
const (
	// OnlyIndicatorTakesClicks means that the space after the text of a check box or a radio button ignores clicks.
	OnlyIndicatorTakesClicks = Quirk(qtWidgets)
	// ExpandersAreToggles means that an expander is a toggle button, and that the space after its label ignores clicks.
	ExpandersAreToggles = Quirk(atk)
	// ExpandersAreButtons means that an expander is a button, of which only the title at the top takes clicks.
	ExpandersAreButtons = Quirk(gtk4)
	// SpinButtonsHideLayout means that a spin button reports neither its two buttons nor where its text is.
	SpinButtonsHideLayout = Quirk(gtk4)
	// SpinButtonsParseLate means that a spin button takes its text only when it loses the focus, and then clamps and rounds it.
	// It reads a decimal point in any locale, and no group separator.
	SpinButtonsParseLate = Quirk(atk | gtk4)
	// DatesAreSpinButtons means that a date or time field is a spin button whose number and range are always 0.
	DatesAreSpinButtons = Quirk(qt)
	// ComboOptionsLackNames means that the options of a GtkComboBox have no names. Only one with an entry shows its choice.
	ComboOptionsLackNames = Quirk(gtk4)
	// PopoverItemsHideChecks means that a check or radio item of a popover's menu is never reported as checked.
	PopoverItemsHideChecks = Quirk(gtk3)
	// ChecksAreCells means that a tree view's check box is a cell with no name, text or image.
	ChecksAreCells = Quirk(atk)
	// QueuesInput means that the app can answer the display's ping before it has handled the input that came first.
	QueuesInput = Quirk(qt)
	// QueuesKeys means that while anyone listens for events, the app holds each key back until the registry has seen it.
	// A ping or a click overtakes those keys, and so do later keys if the last listener leaves.
	QueuesKeys = Quirk(qt)
	// HasToggleKeypads means that a calculator's keys may be toggle buttons that stay down for a moment.
	HasToggleKeypads = Quirk(atk)
	// ActsAfterDelay means that a button or a menu item acts about 250 ms after it has answered a request to.
	ActsAfterDelay = Quirk(gtk4)
	// ControlTabMovesFocus means that Control+Tab moves the focus on, even from an editor or a table.
	ControlTabMovesFocus = Quirk(atk | gtk4 | swing)
	// ReportsFocusLate means that a widget is reported as focused only once the app has been idle. Until then none may be.
	ReportsFocusLate = Quirk(atk | swing)
	// CombosHideFocus means that the focus of a combo box is on a button that only an event reveals.
	CombosHideFocus = Quirk(gtk3)
	// MovesFocusLate means that keys that follow a Tab or an Enter at once can still go to the field that had the focus.
	MovesFocusLate = Quirk(swing)
	// KeysHave16Bits means that a character beyond U+FFFF arrives as another one.
	KeysHave16Bits = Quirk(swing)
	// DoubleClicksAreSlow means that two clicks make a double click up to 500 ms apart.
	DoubleClicksAreSlow = Quirk(swing)
	// ShiftScrollsSideways means that a sideways turn of the wheel is ignored. A plain turn with Shift held takes its place.
	ShiftScrollsSideways = Quirk(swing)
	// ValuesCannotBeSet means that the bridge ignores a new value. A slider or a spin button has actions that move it by a step.
	ValuesCannotBeSet = Quirk(swing)
	// AnimatesClicks means that a request to press a button holds it down for a moment, and that another request restarts this.
	AnimatesClicks = Quirk(qtWidgets)
)

// Scenes. A scene is a window or a widget that draws all its items itself.
const (
	// MayHoldScenes means that the bridge reports one toolkit for widgets and scenes. Unlike a widget, a scene's window has no actions.
	MayHoldScenes = Quirk(qtWidgets)
	// IsInScene means that the tree has only the controls, and omits the layouts and the views that clip and scroll them.
	// An item that is clipped stays Showing until it leaves the window.
	IsInScene = Quirk(qtQuick)
	// BorrowsRoles means that a menu bar's item is a menu bar, a page is a tab, and a row of buttons or of pages is a tab list.
	BorrowsRoles = Quirk(qtQuick)
	// CurrentTabIsChecked means that the current tab is Checked, and not Selected.
	CurrentTabIsChecked = Quirk(qtQuick)
	// NamesHoldMnemonics means that a name has an ampersand before the letter that is underlined.
	NamesHoldMnemonics = Quirk(qtQuick)
	// LabelsAreUntied means that no label has a relation to its control.
	LabelsAreUntied = Quirk(qtQuick)
	// CombosHoldFields means that a combo box shows its value in a field, which is Editable even if the box is not.
	CombosHoldFields = Quirk(qtQuick)
	// PopupsAreInside means that a dialog, a drawer, a menu or a combo box's list is drawn in its window, as one of its last children.
	// None is ever Modal, and all but a menu have the role of a dialog.
	PopupsAreInside = Quirk(qtQuick)
	// MakesRowsOnDemand means that a list has items only for the rows in view, and for those within 320 units of them.
	MakesRowsOnDemand = Quirk(qtQuick)
	// RangesLackLimits means that a slider, a spin button or a scroll bar reports 0 for both of its limits.
	RangesLackLimits = Quirk(qtQuick)
	// SpinButtonsHideText means that a spin button has no text, and takes what was typed as its value only on Enter or when left.
	// Its text is in the middle, and some styles put a button at each end.
	SpinButtonsHideText = Quirk(qtQuick)
	// MayIgnoreClicks means that nothing tells in advance whether a control will get a click. Before Qt 6.5 none reports that
	// it is disabled. A standard control is Pressed while it is held, and an app's own is not.
	MayIgnoreClicks = Quirk(qtQuick)
)
