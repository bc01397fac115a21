//! Solves a symmetric positive definite system in place, in 3 by 3 blocks.
//!
//! Goals come in threes of rows, and fixed-size blocks unroll fully. nalgebra's factorisation
//! consumes its matrix, and so would allocate in every step.

use crate::math::{Real, Vec3};

/// The rows of a 3 by 3 matrix.
pub(super) type Block<T> = [Vec3<T>; 3];

/// A symmetric matrix's lower triangle, stored one row of blocks after another.
pub(super) struct Triangle<'a, T> {
    blocks: &'a mut [Block<T>],
    size: usize,
}

/// Where a row of blocks begins, which is also how many blocks a triangle of so many rows has.
#[inline(always)]
pub(super) const fn row_start(row: usize) -> usize {
    row * (row + 1) / 2
}

impl<'a, T: Real> Triangle<'a, T> {
    /// The matrix of `size` blocks a side that `blocks` begins with.
    #[inline(always)]
    pub fn new(blocks: &'a mut [Block<T>], size: usize) -> Self {
        Self { blocks: &mut blocks[..row_start(size)], size }
    }

    /// Becomes `diagonal` times the identity.
    #[inline(always)]
    pub fn reset(&mut self, diagonal: T) {
        self.blocks.fill([Vec3::zero(); 3]);
        for row in 0..self.size {
            self.blocks[row_start(row) + row] = Vec3::axes().map(|axis| axis * diagonal);
        }
    }

    /// Adds `weight * column * columnᵀ`, for a column that is zero outside `entries`, which begin at
    /// block `first`.
    #[inline(always)]
    pub fn add_outer(&mut self, first: usize, entries: &[Vec3<T>], weight: T) {
        for (count, &entry) in entries.iter().enumerate() {
            let (weighted, start) = (entry * weight, row_start(first + count) + first);
            for (block, &other) in self.blocks[start..=start + count].iter_mut().zip(entries) {
                block[0] += other * weighted.x;
                block[1] += other * weighted.y;
                block[2] += other * weighted.z;
            }
        }
    }

    /// Replaces the matrix by `L` and `D` of `L D Lᵀ`, with the reciprocals of `D` on the diagonal.
    /// Rounding can take a pivot under the damping that the matrix was built with, so `floor` is
    /// that damping.
    #[inline(always)]
    pub fn factor(&mut self, floor: T) {
        for row in 0..self.size {
            let (done, rest) = self.blocks.split_at_mut(row_start(row));
            // The row is `L D` until its diagonal block is done.
            for column in 0..row {
                let other = &done[row_start(column)..row_start(column + 1)];
                let mut block = rest[column];
                for (left, right) in rest[..column].iter().zip(other) {
                    block = minus_product(block, left, right);
                }
                rest[column] = [0, 1, 2].map(|i| forward(&other[column], block[i]));
            }
            let mut block = rest[row];
            for (column, left) in rest[..row].iter_mut().enumerate() {
                let reciprocals = diagonal(&done[row_start(column) + column]);
                let factor = [0, 1, 2].map(|i| left[i].scaled(reciprocals));
                block = minus_product(block, left, &factor);
                *left = factor;
            }
            rest[row] = factor_block(block, floor);
        }
    }

    /// Replaces `vector` by the solution for it, after [`Self::factor`].
    #[inline(always)]
    pub fn solve(&self, vector: &mut [Vec3<T>]) {
        let rows = |row: usize| &self.blocks[row_start(row)..row_start(row + 1)];
        for row in 0..self.size {
            let known = rows(row).iter().zip(&vector[..row]);
            let left = known.fold(vector[row], |left, (block, &part)| left - times(block, part));
            vector[row] = forward(&rows(row)[row], left);
        }
        for (row, part) in vector[..self.size].iter_mut().enumerate() {
            *part = part.scaled(diagonal(&rows(row)[row]));
        }
        for row in (0..self.size).rev() {
            let solved = backward(&rows(row)[row], vector[row]);
            vector[row] = solved;
            for (block, part) in rows(row).iter().zip(&mut vector[..row]) {
                *part -= block[0] * solved.x + block[1] * solved.y + block[2] * solved.z;
            }
        }
    }
}

#[inline(always)]
fn times<T: Real>(block: &Block<T>, vector: Vec3<T>) -> Vec3<T> {
    Vec3::new(block[0].dot(vector), block[1].dot(vector), block[2].dot(vector))
}

/// `block - left * rightᵀ`.
#[inline(always)]
fn minus_product<T: Real>([a, b, c]: Block<T>, left: &Block<T>, right: &Block<T>) -> Block<T> {
    [a - times(right, left[0]), b - times(right, left[1]), c - times(right, left[2])]
}

#[inline(always)]
fn diagonal<T: Real>([a, b, c]: &Block<T>) -> Vec3<T> {
    Vec3::new(a.x, b.y, c.z)
}

#[inline(always)]
fn factor_block<T: Real>([a, b, c]: Block<T>, floor: T) -> Block<T> {
    let reciprocal = |pivot: T| T::one() / pivot.at_least(floor);
    let first = reciprocal(a.x);
    let (b_x, c_x) = (b.x * first, c.x * first);
    let (second, left) = (reciprocal(b.y - b.x * b_x), c.y - c.x * b_x);
    let c_y = left * second;
    let (third, zero) = (reciprocal(c.z - c.x * c_x - left * c_y), T::zero());
    [Vec3::new(first, zero, zero), Vec3::new(b_x, second, zero), Vec3::new(c_x, c_y, third)]
}

/// Solves `L x = vector` for a diagonal block.
#[inline(always)]
fn forward<T: Real>([_, b, c]: &Block<T>, vector: Vec3<T>) -> Vec3<T> {
    let y = vector.y - b.x * vector.x;
    Vec3::new(vector.x, y, vector.z - c.x * vector.x - c.y * y)
}

/// Solves `Lᵀ x = vector` for a diagonal block.
#[inline(always)]
fn backward<T: Real>([_, b, c]: &Block<T>, vector: Vec3<T>) -> Vec3<T> {
    let y = vector.y - c.y * vector.z;
    Vec3::new(vector.x - c.x * vector.z - b.x * y, y, vector.z)
}
