#pragma once

// Shipped code includes this for the fork's sake, and may use nothing of it.
